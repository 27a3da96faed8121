<script lang="ts">
  import type { PagedQuery } from '../api/queries.ts';
  import Button from './Button.svelte';

  const { query }: { query: PagedQuery<unknown> } = $props();
</script>

{#if query.data && query.hasNextPage}
  <div class="row">
    <Button busy={query.isFetchingNextPage} onclick={() => query.fetchNextPage()}>Show more</Button>
    <span class="small muted">
      {query.data.items.length} of {query.data.total.toLocaleString('en')}
    </span>
  </div>
{/if}
