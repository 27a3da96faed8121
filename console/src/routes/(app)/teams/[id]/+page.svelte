<script lang="ts">
  import Plus from '@lucide/svelte/icons/plus';
  import AgentList from '#lib/agents/AgentList.svelte';
  import { read } from '#lib/api/queries.ts';
  import FromFile from '#lib/config/FromFile.svelte';
  import TeamMembers from '#lib/people/TeamMembers.svelte';
  import { can, canOver } from '#lib/session.ts';
  import TeamSpend from '#lib/spend/TeamSpend.svelte';
  import Allowance from '#lib/teams/Allowance.svelte';
  import TeamActions from '#lib/teams/TeamActions.svelte';
  import Button from '#lib/ui/Button.svelte';
  import Loaded from '#lib/ui/Loaded.svelte';
  import PageHeader from '#lib/ui/PageHeader.svelte';
  import Section from '#lib/ui/Section.svelte';
  import type { PageProps } from './$types';

  const { params }: PageProps = $props();
  const query = read('GET /api/teams/{id}', () => ({ params }));
</script>

<PageHeader title={query.data?.name ?? params.id} back={{ label: 'Teams', href: '/teams' }}>
  {#if query.data?.source === 'console' && can('organization.settings.manage')}<TeamActions
      team={query.data}
    />{/if}
</PageHeader>
<Loaded {query}>
  {#snippet children(team)}
    {#if team.source === 'file'}<FromFile noun="team" />{/if}
    {#key team.id}<Allowance {team} />{/key}
    {#if canOver('team.members.manage', { team: team.id })}<TeamMembers team={team.id} />{/if}
    <TeamSpend {team} />
    <Section title={canOver('agents.manage', { team: team.id }) ? 'Agents' : 'Your agents'}>
      {#snippet actions()}<Button icon={Plus} href="/add-agent?team={team.id}">
          New agent
        </Button>{/snippet}
      <AgentList team={team.id} />
    </Section>
  {/snippet}
</Loaded>
