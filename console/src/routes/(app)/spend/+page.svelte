<script lang="ts">
  import { AddressSearch } from '#lib/address.svelte.ts';
  import { SLOW_POLL_MS } from '#lib/api/live.ts';
  import { read, readPages } from '#lib/api/queries.ts';
  import { canInSomeTeam, canOver } from '#lib/session.ts';
  import { rate } from '#lib/spend/limits.ts';
  import StandingTable from '#lib/spend/StandingTable.svelte';
  import ToolPrices from '#lib/spend/ToolPrices.svelte';
  import EmptyState from '#lib/ui/EmptyState.svelte';
  import Loaded from '#lib/ui/Loaded.svelte';
  import LoadMore from '#lib/ui/LoadMore.svelte';
  import PageHeader from '#lib/ui/PageHeader.svelte';
  import SearchBox from '#lib/ui/SearchBox.svelte';
  import Section from '#lib/ui/Section.svelte';

  const typed = new AddressSearch();
  const search = $derived(typed.text.trim());
  const reading = () => ({
    query: { search, limit: 10 },
    keepsLast: true,
    refetchInterval: SLOW_POLL_MS,
  });
  const teams = readPages('GET /api/spend/teams', () => ({
    ...reading(),
    enabled: canInSomeTeam('requests.read'),
  }));
  const agents = readPages('GET /api/spend/agents', reading);
  const prices = read('GET /api/spend/tools', () => ({ query: { limit: 1 } }));
  const isSearchable = $derived(
    typed.text !== '' ||
      [teams, agents, prices].some((list) => list.data?.total || list.isPlaceholderData),
  );
</script>

<PageHeader
  title="Spend"
  description="What priced calls have cost, with the nearest to its cap first. Days and months are in UTC."
/>
{#if isSearchable}<SearchBox label="Search teams, agents and tools" bind:value={typed.text} />{/if}
{#if canInSomeTeam('requests.read')}
  <Section title="Teams">
    <Loaded query={teams}>
      {#snippet children({ items })}
        {#if items.length > 0}
          <StandingTable
            kind="Team"
            rows={items.map(({ id, name, ...standing }) => ({
              id,
              name,
              href: `/teams/${id}`,
              standing,
            }))}
          />
          <LoadMore query={teams} />
        {:else if search || teams.isPlaceholderData}
          <p class="panel padded muted">No team matches.</p>
        {:else}
          <EmptyState title="No teams yet" description="A team’s cap covers all its agents." />
        {/if}
      {/snippet}
    </Loaded>
  </Section>
{/if}
<Section title="Agents">
  <Loaded query={agents}>
    {#snippet children({ items })}
      {#if items.length > 0}
        <StandingTable
          kind="Agent"
          rows={items.map(({ name, team, owner, rate_limit: limit, ...standing }) => ({
            id: name,
            name,
            href: canOver('agents.manage', { team, owner }) ? `/agents/${name}` : undefined,
            note: limit ? `${team} · at most ${rate(limit)}` : team,
            standing,
          }))}
        />
        <LoadMore query={agents} />
      {:else if search || agents.isPlaceholderData}
        <p class="panel padded muted">No agent matches.</p>
      {:else}
        <EmptyState title="No agents yet" description="Each can have a cap and a rate limit." />
      {/if}
    {/snippet}
  </Loaded>
</Section>
<ToolPrices {search} unpriced={prices.data?.unpriced ?? 0} />
