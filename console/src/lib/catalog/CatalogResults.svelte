<script lang="ts">
  import SearchX from '@lucide/svelte/icons/search-x';
  import { readPages } from '#lib/api/queries.ts';
  import type { Query } from '#lib/api/types.ts';
  import { count } from '#lib/format.ts';
  import EmptyState from '#lib/ui/EmptyState.svelte';
  import Loaded from '#lib/ui/Loaded.svelte';
  import LoadMore from '#lib/ui/LoadMore.svelte';
  import Section from '#lib/ui/Section.svelte';
  import CardGrid from './CardGrid.svelte';

  const PAGE_SIZE = 48;

  const { title, filter }: { title: string; filter: Query<'GET /api/catalog'> } = $props();
  const query = readPages('GET /api/catalog', () => ({
    query: { ...filter, limit: PAGE_SIZE },
    keepsLast: true,
  }));
</script>

<Loaded {query}>
  {#snippet children({ items, total })}
    <Section {title}>
      {#snippet actions()}
        <span class="small muted" role="status">{count(total, 'server')}</span>
      {/snippet}
      {#if total > 0}
        <CardGrid cards={items} />
        <LoadMore {query} />
      {:else}
        <EmptyState
          icon={SearchX}
          title="Nothing in the catalog matches"
          description="Any MCP server can still be added by its address, as a custom connector."
        />
      {/if}
    </Section>
  {/snippet}
</Loaded>
