<script lang="ts">
  import { page } from '$app/state';
  import ChartColumn from '@lucide/svelte/icons/chart-column';
  import { addressValue, setAddressValue } from '#lib/address.ts';
  import { read } from '#lib/api/queries.ts';
  import Causes from '#lib/observe/Causes.svelte';
  import Chart from '#lib/observe/Chart.svelte';
  import FailingConnectors from '#lib/observe/FailingConnectors.svelte';
  import {
    type Dimension,
    DIMENSIONS,
    MEASURES,
    ORDERS,
    type Overview,
  } from '#lib/observe/figures.ts';
  import Groups from '#lib/observe/Groups.svelte';
  import { requestsOf } from '#lib/observe/links.ts';
  import PointTable from '#lib/observe/PointTable.svelte';
  import { PERIODS, scopeInAddress } from '#lib/requests/filters.ts';
  import RequestFilters from '#lib/requests/RequestFilters.svelte';
  import { can } from '#lib/session.ts';
  import Button from '#lib/ui/Button.svelte';
  import EmptyState from '#lib/ui/EmptyState.svelte';
  import Loaded from '#lib/ui/Loaded.svelte';
  import PageHeader from '#lib/ui/PageHeader.svelte';
  import Section from '#lib/ui/Section.svelte';
  import Segments from '#lib/ui/Segments.svelte';

  const REFRESH_MS = 15_000;

  const by = $derived(
    (Object.keys(DIMENSIONS) as Dimension[]).find((one) => one === addressValue('by')) ??
      'connector',
  );
  const order = $derived(ORDERS.find((one) => one === addressValue('order')) ?? 'errors');
  const query = read('GET /api/overview', () => ({
    query: { ...scopeInAddress(), hours: PERIODS[addressValue('period')]?.hours, by, order },
    refetchInterval: REFRESH_MS,
  }));

  // The last figures stay while the next load, so that the page keeps its place and its focus.
  let last: Overview | undefined;
  const data = $derived.by(() => {
    last = query.data ?? last;
    return query.error && !query.data ? undefined : last;
  });
</script>

<PageHeader
  title="Overview"
  description="How the calls of {can('requests.read') ? 'all agents' : 'your agents'} are going."
>
  {#if page.url.search}<Button variant="ghost" href="/overview">Clear filters</Button>{/if}
  {#if data}<Button href={requestsOf(data)}>Open in Requests</Button>{/if}
</PageHeader>
<FailingConnectors refetchInterval={REFRESH_MS} />
<RequestFilters forOverview />
<Loaded query={{ data, error: query.error, refetch: query.refetch }}>
  {#snippet children(overview)}
    {#if overview.total.calls === 0}
      <EmptyState
        icon={ChartColumn}
        title="No calls in this period"
        description="Choose a longer period, or fewer filters."
      />
    {:else}
      <div class="stack tight" aria-busy={query.isPending}>
        <div class="charts">
          {#each Object.values(MEASURES) as measure (measure.label)}
            <Chart {measure} {overview} />
          {/each}
        </div>
        <PointTable {overview} />
      </div>
      <Causes {overview} />
      <Section title="Breakdown">
        {#snippet actions()}
          <Segments
            label="Break down by"
            labels={DIMENSIONS}
            bind:value={() => by, (chosen) => setAddressValue('by', chosen)}
          />
        {/snippet}
        <Groups {overview} {order} />
      </Section>
    {/if}
  {/snippet}
</Loaded>

<style>
  .charts {
    display: grid;
    grid-template-columns: repeat(auto-fit, minmax(min(17rem, 100%), 1fr));
    gap: 1rem;
  }
</style>
