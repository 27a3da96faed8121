<script lang="ts">
  import KeyRound from '@lucide/svelte/icons/key-round';
  import { toolAddress } from '#lib/access/addresses.ts';
  import Explanation from '#lib/access/Explanation.svelte';
  import ResourceFields from '#lib/access/ResourceFields.svelte';
  import { addressValue, setAddressValue } from '#lib/address.ts';
  import AgentPicker from '#lib/agents/AgentPicker.svelte';
  import { read } from '#lib/api/queries.ts';
  import { canOver } from '#lib/session.ts';
  import Button from '#lib/ui/Button.svelte';
  import EmptyState from '#lib/ui/EmptyState.svelte';
  import Loaded from '#lib/ui/Loaded.svelte';
  import PageHeader from '#lib/ui/PageHeader.svelte';

  const agent = $derived(addressValue('agent'));
  const resource = $derived(addressValue('resource'));
  const isAsked = $derived(agent !== '' && resource !== '');

  const query = read('GET /api/access', () => ({ query: { agent, resource }, enabled: isAsked }));
  // Whose it is decides who may see its calls.
  const subject = read('GET /api/agents/{name}', () => ({
    params: { name: agent },
    enabled: query.isSuccess,
  }));

  // The address may name the tool as agents call it.
  const chosen = $derived(query.data?.tool?.resource ?? resource);
</script>

<PageHeader title="Access check" description="Why an agent can, or cannot, call a tool or a model.">
  {#if isAsked && query.data}
    {#if query.data.tool?.eligible}<Button href={toolAddress(query.data.tool)}>
        Open tool
      </Button>{/if}
    {#if canOver('requests.read', subject.data ?? {})}
      <Button href="/requests?{new URLSearchParams({ agent, resource: chosen })}">
        See its calls
      </Button>
    {/if}
  {/if}
</PageHeader>

<div class="columns">
  <AgentPicker label="Agent" bind:value={() => agent, (name) => setAddressValue('agent', name)} />
  <ResourceFields bind:resource={() => chosen, (id) => setAddressValue('resource', id)} />
</div>

{#if isAsked}
  <Loaded {query}>
    {#snippet children(access)}<Explanation {access} />{/snippet}
  </Loaded>
{:else}
  <EmptyState
    icon={KeyRound}
    title="Choose an agent, and a tool or a model"
    description="You get each condition that a call must meet, and what to change where one does not hold."
  />
{/if}
