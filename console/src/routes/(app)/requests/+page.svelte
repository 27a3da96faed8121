<script lang="ts">
  import { page } from '$app/state';
  import Activity from '@lucide/svelte/icons/activity';
  import { SLOW_POLL_MS } from '#lib/api/live.ts';
  import { readPages } from '#lib/api/queries.ts';
  import AuditStanding from '#lib/audit/AuditStanding.svelte';
  import { count } from '#lib/format.ts';
  import CaptureSwitch from '#lib/requests/CaptureSwitch.svelte';
  import ExportLinks from '#lib/requests/ExportLinks.svelte';
  import { filtersInAddress } from '#lib/requests/filters.ts';
  import RequestFilters from '#lib/requests/RequestFilters.svelte';
  import RequestTable from '#lib/requests/RequestTable.svelte';
  import { can } from '#lib/session.ts';
  import Button from '#lib/ui/Button.svelte';
  import EmptyState from '#lib/ui/EmptyState.svelte';
  import Loaded from '#lib/ui/Loaded.svelte';
  import LoadMore from '#lib/ui/LoadMore.svelte';
  import PageHeader from '#lib/ui/PageHeader.svelte';

  const EXACT_TOTAL_UP_TO = 100_000;

  const filters = $derived(filtersInAddress());
  const isFiltered = $derived(page.url.search !== '');
  const query = readPages('GET /api/requests', () => ({
    query: { ...filters, limit: 50 },
    refetchInterval: SLOW_POLL_MS,
  }));
</script>

<PageHeader
  title="Requests"
  description="Every call that {can('requests.read')
    ? 'an agent'
    : 'your agents'} made, and how it ended."
>
  {#if isFiltered}<Button variant="ghost" href="/requests">Clear filters</Button>{/if}
  <CaptureSwitch />
</PageHeader>
<AuditStanding />
<RequestFilters />
<Loaded {query}>
  {#snippet children({ items, total })}
    {#if items.length > 0}
      <div class="stack tight">
        <div class="row spread">
          <span class="small muted">
            {count(total, 'request')}{total >= EXACT_TOTAL_UP_TO ? ' or more' : ''}
          </span>
          <ExportLinks {filters} />
        </div>
        <RequestTable requests={items} />
      </div>
      <LoadMore {query} />
    {:else if isFiltered}
      <EmptyState
        title="No request matches"
        description={can('requests.read')
          ? 'A name must be written in full.'
          : 'You see only the calls of your own agents, and of teams that you look after. For another agent, send this page’s address to its team’s admin.'}
      />
    {:else}
      <EmptyState
        icon={Activity}
        title="No requests yet"
        description="Each call by an agent is recorded here, also when it is refused."
      />
    {/if}
  {/snippet}
</Loaded>
