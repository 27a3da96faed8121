<!-- @component One kind of thing in the picker, with what was granted when it opened at the top. -->
<script lang="ts" generics="Item">
  import type { Snippet } from 'svelte';
  import LongList from '#lib/ui/LongList.svelte';

  const AT_FIRST = 8;

  interface Props {
    label: string;
    items: Item[];
    key: (item: Item) => string;
    comesFirst: (item: Item) => boolean;
    children: Snippet<[Item]>;
  }

  const { label, items, key, comesFirst, children }: Props = $props();
  const sorted = $derived([
    ...items.filter(comesFirst),
    ...items.filter((one) => !comesFirst(one)),
  ]);
</script>

{#if items.length > 0}
  <div class="stack tight">
    <p class="small muted">{label}</p>
    <LongList {label} items={sorted} {key} atFirst={AT_FIRST} {children} />
  </div>
{/if}
