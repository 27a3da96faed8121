<script lang="ts">
  import CircleAlert from '@lucide/svelte/icons/circle-alert';
  import { SLOW_POLL_MS } from '#lib/api/live.ts';
  import { readAll } from '#lib/api/queries.ts';
  import { cost, count, duration, exactTime } from '#lib/format.ts';
  import { isRound, isWait, spanOf, tokensOf, totalsOf } from '#lib/runs/run.ts';
  import Timeline from '#lib/runs/Timeline.svelte';
  import { canOver } from '#lib/session.ts';
  import EmptyState from '#lib/ui/EmptyState.svelte';
  import Fact from '#lib/ui/Fact.svelte';
  import Facts from '#lib/ui/Facts.svelte';
  import Loaded from '#lib/ui/Loaded.svelte';
  import Notice from '#lib/ui/Notice.svelte';
  import PageHeader from '#lib/ui/PageHeader.svelte';
  import Section from '#lib/ui/Section.svelte';
  import Untrusted from '#lib/ui/Untrusted.svelte';
  import type { PageProps } from './$types';

  const { params }: PageProps = $props();
  const query = readAll('GET /api/requests', () => ({
    query: { run_id: params.id },
    refetchInterval: SLOW_POLL_MS,
  }));
</script>

<PageHeader title="Run" back={{ label: 'Requests', href: '/requests' }} />
<Loaded {query}>
  {#snippet children(newestFirst)}
    {const steps = $derived(newestFirst.toReversed())}
    {const first = $derived(steps[0])}
    {#if first}
      {const calls = $derived(steps.filter((step) => !isRound(step) && !isWait(step)))}
      {const totals = $derived(totalsOf(steps))}
      {#each calls.filter(({ error_code }) => error_code === 'approval_pending') as call (call.id)}
        <Notice tone="warning" title="It waits for a person">
          <Untrusted text={call.resource.replace(/^tool:/, '')} /> has not run yet.
          {#if call.approval_id && canOver('approvals.decide', call)}
            <a href="/approvals/{call.approval_id}">Open approval</a>
          {/if}
        </Notice>
      {/each}
      <div class="panel padded">
        <Facts>
          <Fact label="Model"><Untrusted text={first.resource.replace(/^model:/, '')} /></Fact>
          <Fact label="Agent"><a href="/requests?agent={first.agent}">{first.agent}</a></Fact>
          <Fact label="Began">{exactTime(first.at)}</Fact>
          <Fact label="Duration">{duration(spanOf(steps).length)}</Fact>
          <Fact label="Steps">
            {count(steps.filter(isRound).length, 'round')}, {count(calls.length, 'tool call')}
          </Fact>
          <Fact label="Tokens">{tokensOf(totals.tokens)}</Fact>
          <Fact label="Cost">{cost(totals.micros)}</Fact>
          <Fact label="Id"><code>{params.id}</code></Fact>
        </Facts>
      </div>
      <Section title="Timeline"><Timeline {steps} /></Section>
    {:else}
      <EmptyState
        icon={CircleAlert}
        title="Not found"
        description="There is no record of this run that you may see."
      />
    {/if}
  {/snippet}
</Loaded>
