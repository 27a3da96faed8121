<script lang="ts">
  import type { PagedQuery } from '../api/queries.ts';
  import ShowMore from './ShowMore.svelte';

  const { query }: { query: PagedQuery<unknown> } = $props();
</script>

{#if query.data && query.hasNextPage}
  <ShowMore
    shown={query.data.items.length}
    total={query.data.total}
    busy={query.isFetchingNextPage}
    onclick={() => query.fetchNextPage()}
  />
{/if}
