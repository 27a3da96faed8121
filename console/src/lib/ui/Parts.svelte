<!-- @component Draws a long list a part at a time, so that searching it stays quick. -->
<script lang="ts" generics="Item">
  import type { Snippet } from 'svelte';
  import ShowMore from './ShowMore.svelte';

  interface Props {
    items: Item[];
    atFirst?: number;
    children: Snippet<[Item[]]>;
  }

  const { items, atFirst = 25, children }: Props = $props();
  let doublings = $state(0);
  const shown = $derived(atFirst * 2 ** doublings);
</script>

{@render children(items.slice(0, shown))}
{#if items.length > shown}<ShowMore {shown} total={items.length} onclick={() => doublings++} />{/if}
