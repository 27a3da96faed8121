<script lang="ts">
  import type { Snippet } from 'svelte';
  import type { Icon } from './types.ts';

  const {
    icon: Glyph,
    title,
    description,
    children,
  }: { icon?: Icon; title: string; description?: string; children?: Snippet } = $props();
</script>

<div class="panel">
  {#if Glyph}<span><Glyph /></span>{/if}
  <strong>{title}</strong>
  {#if description}<p class="muted">{description}</p>{/if}
  {#if children}<div class="row">{@render children()}</div>{/if}
</div>

<style>
  .panel {
    display: grid;
    justify-items: center;
    gap: 0.25rem;
    padding: 2.75rem 1.5rem;
    text-align: center;
    overflow-wrap: anywhere;
  }
  span {
    display: grid;
    margin-bottom: 0.5rem;
    padding: 0.75rem;
    border-radius: var(--radius-large);
    background: var(--hover);
    color: var(--muted);
  }
  p {
    max-width: 28rem;
    text-wrap-style: balance;
  }
  .row:has(:global(*)) {
    margin-top: 0.75rem;
  }
</style>
