<script lang="ts" generics="Item">
  import type { Snippet } from 'svelte';
  import Parts from './Parts.svelte';

  interface Props {
    label: string;
    items: Item[];
    key: (item: Item) => string;
    empty?: string;
    atFirst?: number;
    children: Snippet<[Item]>;
  }

  const { label, items, key, empty, atFirst, children: row }: Props = $props();
</script>

<div class="stack tight">
  <Parts {items} {atFirst}>
    {#snippet children(part)}
      <ul class="panel divided" aria-label={label}>
        {#each part as item (key(item))}
          <li>{@render row(item)}</li>
        {:else}
          <li class="muted">{empty}</li>
        {/each}
      </ul>
    {/snippet}
  </Parts>
</div>

<style>
  li {
    padding: 0.625rem 0.875rem;
  }
</style>
