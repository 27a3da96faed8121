<script lang="ts">
  import type { ActionType, Agent } from '#lib/api/types.ts';
  import { cost } from '#lib/format.ts';
  import { ACTION_TYPES, AUTHORITY_LEVELS } from '#lib/labels.ts';
  import { signedInPerson } from '#lib/session.ts';
  import { rate } from '#lib/spend/limits.ts';
  import GrantSummary from '#lib/teams/GrantSummary.svelte';
  import Badge from '#lib/ui/Badge.svelte';
  import Fact from '#lib/ui/Fact.svelte';
  import Facts from '#lib/ui/Facts.svelte';
  import Untrusted from '#lib/ui/Untrusted.svelte';

  const { agent }: { agent: Agent } = $props();
  const limits = $derived(Object.entries(agent.authority).filter(([, level]) => level !== 'allow'));
</script>

<div class="panel padded">
  <Facts>
    <Fact label="Team"><a href="/teams/{agent.team}">{agent.team}</a></Fact>
    <Fact label="Policy"><GrantSummary grants={agent.policy} /></Fact>
    {#if agent.owner}<Fact label="Owner">
        {agent.owner === signedInPerson()?.id ? 'You' : (agent.owner_name ?? agent.owner)}
      </Fact>{/if}
    <Fact label="Authority">
      <div class="row tight">
        {#each limits as [type, level] (type)}
          <Badge tone={AUTHORITY_LEVELS[level].tone}>
            {ACTION_TYPES[type as ActionType].label}: {AUTHORITY_LEVELS[level].label}
          </Badge>
        {:else}
          As each tool says
        {/each}
      </div>
    </Fact>
    <Fact label="Spend cap">
      {agent.spend_cap ? `${cost(agent.spend_cap.micros)} a ${agent.spend_cap.per}` : 'None'}
    </Fact>
    <Fact label="Rate limit">{agent.rate_limit ? rate(agent.rate_limit) : 'None'}</Fact>
    <Fact label="Tool search">{agent.tool_search ? 'On' : 'Off'}</Fact>
    <Fact label="Approval wait">{agent.approval_wait_s} s</Fact>
    {#if agent.client}
      <Fact label="Signed-in client">
        <Untrusted text={agent.client.name} />
        <span class="muted">· <Untrusted text={agent.client.redirect_uri} /></span>
      </Fact>
    {:else}
      <Fact label="Key"><code>…{agent.key_hint}</code></Fact>
    {/if}
  </Facts>
</div>
