<!-- @component Draws a long list a part at a time, so that searching it stays quick. -->
<script lang="ts" generics="Item">
  import type { Snippet } from 'svelte';
  import Button from './Button.svelte';

  const STEP = 25;

  interface Props {
    label: string;
    items: Item[];
    key: (item: Item) => string;
    empty: string;
    children: Snippet<[Item]>;
  }

  const { label, items, key, empty, children }: Props = $props();
  let shown = $state(STEP);
</script>

<ul class="panel divided" aria-label={label}>
  {#each items.slice(0, shown) as item (key(item))}
    <li>{@render children(item)}</li>
  {:else}
    <li class="muted">{empty}</li>
  {/each}
  {#if items.length > shown}
    <li class="row">
      <Button onclick={() => (shown *= 2)}>Show more</Button>
      <span class="small muted">{shown} of {items.length.toLocaleString('en')}</span>
    </li>
  {/if}
</ul>

<style>
  li {
    padding: 0.625rem 0.875rem;
  }
</style>
