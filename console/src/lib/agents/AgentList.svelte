<script lang="ts">
  import Bot from '@lucide/svelte/icons/bot';
  import { readPages } from '#lib/api/queries.ts';
  import GrantSummary from '#lib/teams/GrantSummary.svelte';
  import Badge from '#lib/ui/Badge.svelte';
  import EmptyState from '#lib/ui/EmptyState.svelte';
  import Loaded from '#lib/ui/Loaded.svelte';
  import LoadMore from '#lib/ui/LoadMore.svelte';
  import Table from '#lib/ui/Table.svelte';
  import Time from '#lib/ui/Time.svelte';

  const { team, search }: { team?: string; search?: string } = $props();
  const query = readPages('GET /api/agents', () => ({
    query: { team, search, limit: team ? 10 : 25 },
    keepsLast: !team,
  }));
</script>

<Loaded {query}>
  {#snippet children({ items })}
    {#if items.length > 0}
      <Table label="Agents">
        {#snippet head()}
          <th>Name</th>
          {#if !team}<th>Team</th>{/if}
          <th class="wide-only">Policy</th>
          <th class="wide-only">Key</th>
          <th class="wide-only">Created</th>
        {/snippet}
        {#each items as agent (agent.name)}
          <tr>
            <td>
              <a class="row-link" href="/agents/{agent.name}">{agent.name}</a>
              {#if agent.owner}<Badge hint={agent.owner_name ?? undefined}>Personal</Badge>{/if}
              {#if agent.source === 'file'}<Badge>From file</Badge>{/if}
            </td>
            {#if !team}<td class="wraps">{agent.team}</td>{/if}
            <td class="wide-only"><GrantSummary grants={agent.policy} /></td>
            <td class="wide-only">
              {#if agent.client}<span class="muted">Signed in</span>{:else}<code class="muted">
                  …{agent.key_hint}
                </code>{/if}
            </td>
            <td class="wide-only muted"><Time at={agent.created_at} /></td>
          </tr>
        {/each}
      </Table>
      <LoadMore {query} />
    {:else if search}
      <EmptyState title="No agent matches" />
    {:else}
      <EmptyState
        icon={Bot}
        title="No agents yet"
        description="Make one for each assistant, editor or script that calls tools."
      />
    {/if}
  {/snippet}
</Loaded>
