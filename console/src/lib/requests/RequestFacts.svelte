<script lang="ts">
  import type { CallRecord } from '#lib/api/types.ts';
  import { cost, duration, exactTime } from '#lib/format.ts';
  import { tokensOf } from '#lib/runs/run.ts';
  import Fact from '#lib/ui/Fact.svelte';
  import Facts from '#lib/ui/Facts.svelte';
  import Untrusted from '#lib/ui/Untrusted.svelte';

  const { request }: { request: CallRecord } = $props();
  const alike = (filter: Record<string, string>) => `/requests?${new URLSearchParams(filter)}`;
</script>

<Facts>
  {#if request.reason}<Fact label="Reason">
      <strong><Untrusted text={request.reason} /></strong>
    </Fact>{/if}
  {#if request.error_code}<Fact label="Code"><code>{request.error_code}</code></Fact>{/if}
  {#if request.resource}
    <Fact label="Resource">
      <a href={alike({ resource: request.resource })}><Untrusted text={request.resource} /></a>
    </Fact>
  {/if}
  <Fact label="Agent"><a href={alike({ agent: request.agent })}>{request.agent}</a></Fact>
  <Fact label="Team"><a href={alike({ team: request.team })}>{request.team}</a></Fact>
  <Fact label="Time">{exactTime(request.at)}</Fact>
  <Fact label="Duration">{request.duration_ms === null ? '–' : duration(request.duration_ms)}</Fact>
  <Fact label="Method"><code>{request.method}</code></Fact>
  <Fact label="Door"><code>{request.door}</code></Fact>
  <Fact label="Rule">{request.rule ?? '–'}</Fact>
  <Fact label="Rule action">{request.rule_action ?? '–'}</Fact>
  {#if request.tokens}<Fact label="Tokens">{tokensOf(request.tokens)}</Fact>{/if}
  <Fact label="Cost">{request.cost_micros === null ? '–' : cost(request.cost_micros)}</Fact>
  <Fact label="Id"><code>{request.id}</code></Fact>
</Facts>
