<script lang="ts">
  import type { CallRecord } from '#lib/api/types.ts';
  import { cost, duration, exactTime } from '#lib/format.ts';
  import { tokensOf } from '#lib/runs/run.ts';
  import { canOver } from '#lib/session.ts';
  import Fact from '#lib/ui/Fact.svelte';
  import Facts from '#lib/ui/Facts.svelte';
  import Untrusted from '#lib/ui/Untrusted.svelte';

  const { request }: { request: CallRecord } = $props();
  const { approval_id: approval } = $derived(request);
  const alike = (filter: Record<string, string>) => `/requests?${new URLSearchParams(filter)}`;
</script>

<div>
  <Facts>
    {#if request.resource}
      <Fact label="Resource">
        <a href={alike({ resource: request.resource })}><Untrusted text={request.resource} /></a>
      </Fact>
    {/if}
    <Fact label="Agent"><a href={alike({ agent: request.agent })}>{request.agent}</a></Fact>
    {#if request.tried_by_name}
      <Fact label="Tried by"><Untrusted text={request.tried_by_name} /></Fact>
    {/if}
    <Fact label="Team"><a href={alike({ team: request.team })}>{request.team}</a></Fact>
    <Fact label="Time">{exactTime(request.at)}</Fact>
    {#if request.duration_ms !== null}<Fact label="Duration">
        {duration(request.duration_ms)}
      </Fact>{/if}
    <Fact label="Door"><code>{request.door}</code> · <code>{request.method}</code></Fact>
    {#if request.tokens}<Fact label="Tokens">{tokensOf(request.tokens)}</Fact>{/if}
  </Facts>
  <Facts>
    {#if request.error_code}<Fact label="Code"><code>{request.error_code}</code></Fact>{/if}
    {#if request.reason && !request.error_code}
      <Fact label="Reason"><Untrusted text={request.reason} /></Fact>
    {/if}
    <Fact label="Rule">{request.rule ?? '–'}</Fact>
    <Fact label="Rule action">{request.rule_action ?? '–'}</Fact>
    <Fact label="Approval">
      {#if approval && canOver('approvals.decide', request)}
        <a href="/approvals/{approval}">Open approval <code>{approval}</code></a>
      {:else if approval}<code>{approval}</code>{:else}–{/if}
    </Fact>
    {#if request.cost_micros !== null}<Fact label="Cost">{cost(request.cost_micros)}</Fact>{/if}
    <Fact label="Id"><code>{request.id}</code></Fact>
  </Facts>
</div>

<style>
  div {
    display: grid;
    grid-template-columns: repeat(auto-fit, minmax(min(24rem, 100%), 1fr));
    align-items: start;
    gap: 0.5rem 2rem;
  }
</style>
