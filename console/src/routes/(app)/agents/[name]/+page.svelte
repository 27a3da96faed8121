<script lang="ts">
  import AgentActions from '#lib/agents/AgentActions.svelte';
  import AgentFacts from '#lib/agents/AgentFacts.svelte';
  import AgentTools from '#lib/agents/AgentTools.svelte';
  import ConnectClient from '#lib/agents/ConnectClient.svelte';
  import { read } from '#lib/api/queries.ts';
  import FromFile from '#lib/config/FromFile.svelte';
  import RecentRequests from '#lib/requests/RecentRequests.svelte';
  import { canOver } from '#lib/session.ts';
  import AgentSpend from '#lib/spend/AgentSpend.svelte';
  import Loaded from '#lib/ui/Loaded.svelte';
  import PageHeader from '#lib/ui/PageHeader.svelte';
  import type { PageProps } from './$types';

  const { params }: PageProps = $props();
  const query = read('GET /api/agents/{name}', () => ({ params }));
  let replaced = $state<{ name: string; key: string }>();
</script>

<PageHeader title={params.name} back={{ label: 'Agents', href: '/agents' }}>
  {#if query.data?.source === 'console'}
    <AgentActions agent={query.data} onkey={(key) => (replaced = { name: params.name, key })} />
  {/if}
</PageHeader>
<Loaded {query}>
  {#snippet children(agent)}
    {#if agent.source === 'file'}<FromFile noun="agent" />{/if}
    <AgentFacts {agent} />
    {#if agent.may_change && !agent.client}<ConnectClient
        name={agent.name}
        key={replaced?.name === agent.name ? replaced.key : undefined}
      />{/if}
    {#if canOver('requests.read', agent)}<AgentSpend {agent} />{/if}
    <AgentTools name={agent.name} />
    {#if canOver('requests.read', agent)}<RecentRequests agent={agent.name} />{/if}
  {/snippet}
</Loaded>
