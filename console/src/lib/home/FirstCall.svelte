<!-- @component How to connect a client, and what became of its calls until one succeeds. -->
<script lang="ts">
  import ConnectClient from '#lib/agents/ConnectClient.svelte';
  import { read } from '#lib/api/queries.ts';
  import type { Item } from '#lib/api/types.ts';
  import { codeLabel } from '#lib/requests/codes.ts';
  import { QUICK_POLL_MS } from '#lib/requests/polling.ts';
  import Notice from '#lib/ui/Notice.svelte';

  const { agent, key }: { agent: Item<'GET /api/agents'>; key?: string } = $props();
  const tools = read('GET /api/agents/{name}/tools', () => ({ params: { name: agent.name } }));
  const requests = read('GET /api/requests', () => ({
    query: { limit: 10 },
    refetchInterval: QUICK_POLL_MS,
  }));
  const latest = $derived(requests.data?.items.find(({ door }) => door !== 'console'));
  const easiest = $derived(
    tools.data?.items.find(({ approval }) => approval === 'none') ?? tools.data?.items[0],
  );
</script>

<ConnectClient name={agent.name} {key} />
<div role="status">
  {#if latest?.error_code === 'approval_pending'}
    <Notice tone="accent" title="A call arrived, and waits for your approval">
      It is an action. <a href="/approvals/{latest.approval_id}">Decide it</a>
    </Notice>
  {:else if latest?.error_code}
    <Notice tone="warning" title="A call arrived, and did not succeed">
      {codeLabel(latest.error_code)}. <a href="/requests/{latest.id}">See why</a>
    </Notice>
  {:else if easiest}
    <Notice title="Waiting for the first call">
      Ask your client to use <code>{easiest.public_name}</code>. It calls as
      <a href="/agents/{agent.name}">{agent.name}</a>.
    </Notice>
  {:else if tools.data}
    <Notice tone="warning" title="{agent.name} has no tools yet">
      Tick some in <a href="/teams/{agent.team}">its team’s allowance</a>.
    </Notice>
  {/if}
</div>
