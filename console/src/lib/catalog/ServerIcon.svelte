<!-- @component The icon that Sluice serves for a key, or a monogram until there is one. -->
<script lang="ts" module>
  import { SvelteMap } from 'svelte/reactivity';

  /** A page does not fetch an image again unless its address changes. */
  const changedAt = new SvelteMap<string, number>();

  export function reloadIcon(key: string): void {
    changedAt.set(key, Date.now());
  }
</script>

<script lang="ts">
  import Monogram from './Monogram.svelte';

  const { key, name, rem = 2.5 }: { key: string | null; name: string; rem?: number } = $props();
  const src = $derived(
    key && `/api/connectors/icon?key=${encodeURIComponent(key)}&v=${changedAt.get(key) ?? ''}`,
  );
  let loaded = $state<string | null>();
</script>

<span aria-hidden="true" style:--size="{rem}rem">
  {#if loaded !== src}<Monogram {name} />{/if}
  {#if src}
    <img
      {src}
      alt=""
      loading="lazy"
      class={{ shown: loaded === src }}
      onload={() => (loaded = src)}
    />
  {/if}
</span>

<style>
  span {
    position: relative;
    display: block;
    flex: none;
    width: var(--size);
    height: var(--size);
    overflow: hidden;
    border-radius: 24%;
    font-size: calc(var(--size) * 0.38);
    line-height: 1;
  }
  img {
    position: absolute;
    inset: 0;
    width: 100%;
    height: 100%;
    object-fit: contain;
    /* Many logos are dark on nothing. */
    background: #fff;
    opacity: 0;
  }
  .shown {
    opacity: 1;
  }
</style>
