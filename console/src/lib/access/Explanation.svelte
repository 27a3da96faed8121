<script lang="ts">
  import CircleCheck from '@lucide/svelte/icons/circle-check';
  import CircleDashed from '@lucide/svelte/icons/circle-dashed';
  import CircleX from '@lucide/svelte/icons/circle-x';
  import Clock from '@lucide/svelte/icons/clock';
  import type { Reply } from '#lib/api/types.ts';
  import { count } from '#lib/format.ts';
  import RuleTable from '#lib/rules/RuleTable.svelte';
  import { managesSettings } from '#lib/session.ts';
  import Notice from '#lib/ui/Notice.svelte';
  import Section from '#lib/ui/Section.svelte';
  import Untrusted from '#lib/ui/Untrusted.svelte';
  import { toolAddress } from './addresses.ts';

  const STATUSES = {
    holds: { icon: CircleCheck, tone: 'success', label: 'Holds' },
    fails: { icon: CircleX, tone: 'danger', label: 'Does not hold' },
    waits: { icon: Clock, tone: 'warning', label: 'Waits' },
    unknown: { icon: CircleDashed, tone: 'neutral', label: 'Not known yet' },
  };

  const { access }: { access: Reply<'GET /api/access'> } = $props();
  const { tool, model } = $derived(access);
  const kind = $derived(tool ? 'tool' : 'model');
  const connector = $derived(
    tool && (managesSettings() ? `/connectors/${tool.connector}` : toolAddress(tool)),
  );
  const agent = $derived(`/agents/${access.agent}`);
  const subjects = $derived({
    connector: { label: 'Connector', href: connector },
    tool_state: { label: 'Tool state', href: connector },
    scope: { label: 'Scope', href: connector },
    allowance: { label: 'Allowance', href: `/teams/${access.team}` },
    policy: { label: 'Policy', href: agent },
    authority: { label: 'Authority', href: agent },
    approval: { label: 'Approval', href: connector },
    price: { label: 'Price', href: `/models/${model}` },
  });
  const failures = $derived(access.conditions.filter(({ status }) => status === 'fails').length);
</script>

<div aria-live="polite">
  {#if access.verdict === 'deny'}
    <Notice tone="danger" title="{access.agent} cannot call this {kind}">
      {count(failures, 'condition')} must change first.
    </Notice>
  {:else if access.verdict === 'approve'}
    <Notice tone="warning" title="{access.agent} can call this tool, with approval">
      Each call waits until a person approves it.
    </Notice>
  {:else}
    <Notice tone="success" title="{access.agent} can call this {kind}">
      A call runs at once, unless {tool ? 'a rule, ' : ''}a rate limit or a spend cap stops it.
    </Notice>
  {/if}
</div>

<ol class="panel divided" aria-label="Conditions">
  {#each access.conditions as { condition, status, detail, grants, fix } (condition)}
    {const { icon: Glyph, tone, label } = $derived(STATUSES[status])}
    <li data-tone={tone}>
      <span class="mark" role="img" aria-label={label} title={label}><Glyph /></span>
      <a href={subjects[condition].href}>{subjects[condition].label}</a>
      <div class="words">
        <p>{detail}</p>
        {#if grants.some((grant) => grant !== '*')}
          <p class="small muted">Through <code><Untrusted text={grants.join(', ')} /></code></p>
        {/if}
        {#if fix}
          <p class={['small', status === 'fails' ? 'fix' : 'muted']}><Untrusted text={fix} /></p>
        {/if}
      </div>
    </li>
  {/each}
</ol>

{#if access.rules?.length}
  <Section title="Rules" description="They read each call to this tool, in this order.">
    <RuleTable label="Rules on this tool" rules={access.rules} />
  </Section>
{/if}

<style>
  li {
    display: grid;
    grid-template-columns: auto 7rem minmax(0, 1fr);
    align-items: start;
    gap: 0 0.625rem;
    padding: 0.75rem 0.875rem;
  }
  .mark {
    display: grid;
    margin-top: 0.15rem;
    color: var(--tone);
  }
  a {
    justify-self: start;
    font-weight: 500;
  }
  .fix {
    color: var(--tone);
    font-weight: 500;
  }
  @media (width < 48rem) {
    .words {
      grid-column: 2 / -1;
    }
  }
</style>
