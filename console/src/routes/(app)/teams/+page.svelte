<script lang="ts">
  import Plus from '@lucide/svelte/icons/plus';
  import Users from '@lucide/svelte/icons/users';
  import { readAll } from '#lib/api/queries.ts';
  import { managesSettings } from '#lib/session.ts';
  import GrantSummary from '#lib/teams/GrantSummary.svelte';
  import Badge from '#lib/ui/Badge.svelte';
  import Button from '#lib/ui/Button.svelte';
  import EmptyState from '#lib/ui/EmptyState.svelte';
  import PageHeader from '#lib/ui/PageHeader.svelte';
  import Searchable from '#lib/ui/Searchable.svelte';
  import Table from '#lib/ui/Table.svelte';

  const query = readAll('GET /api/teams');
</script>

<PageHeader title="Teams" description="A team’s allowance limits what its agents can be given.">
  {#if managesSettings()}<Button variant="primary" icon={Plus} href="/add-team">
      New team
    </Button>{/if}
</PageHeader>
<Searchable noun="team" {query} textsOf={({ id, name }) => [id, name]}>
  {#snippet empty()}
    <EmptyState
      icon={Users}
      title={managesSettings() ? 'No teams yet' : 'You are not in a team yet'}
      description="Every agent belongs to a team, so {managesSettings()
        ? 'make one first'
        : 'ask an admin to add you to one'}."
    />
  {/snippet}
  {#snippet children(teams)}
    <Table label="Teams">
      {#snippet head()}<th>Name</th><th class="wide-only">Id</th><th>Allowance</th><th>
          Agents
        </th>{/snippet}
      {#each teams as team (team.id)}
        <tr>
          <td>
            <a class="row-link" href="/teams/{team.id}">{team.name}</a>
            {#if team.source === 'file'}<Badge>From file</Badge>{/if}
          </td>
          <td class="wide-only wraps"><code class="muted">{team.id}</code></td>
          <td class="wraps"><GrantSummary grants={team.allowance} /></td>
          <td>{team.agent_count}</td>
        </tr>
      {/each}
    </Table>
  {/snippet}
</Searchable>
