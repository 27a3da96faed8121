<script lang="ts">
  import Check from '@lucide/svelte/icons/check';
  import { SLOW_POLL_MS } from '#lib/api/live.ts';
  import { read } from '#lib/api/queries.ts';
  import Button from '#lib/ui/Button.svelte';
  import Section from '#lib/ui/Section.svelte';

  const newest = () => ({ query: { limit: 1 } });
  const connectors = read('GET /api/connectors', newest);
  const teams = read('GET /api/teams', newest);
  const agents = read('GET /api/agents', newest);
  const requests = read('GET /api/requests', () => ({
    ...newest(),
    refetchInterval: SLOW_POLL_MS,
  }));

  const steps = $derived([
    {
      title: 'Connect an MCP server',
      text: 'Test the connection, and tick the tools that agents may use.',
      button: 'Add connector',
      href: '/add-connector',
      made: connectors.data?.total,
    },
    {
      title: 'Make a team',
      text: 'Its allowance is the most that any of its agents can be given.',
      button: 'New team',
      href: '/add-team',
      made: teams.data?.total,
    },
    {
      title: 'Make an agent',
      text: 'It gets a key, and a config to paste into your client.',
      button: 'New agent',
      href: '/add-agent',
      made: agents.data?.total,
    },
    {
      title: 'Call a tool',
      text: 'Ask your client to use one. The call appears under Requests.',
      button: 'Connect a client',
      href: `/agents/${agents.data?.items[0]?.name}`,
      made: requests.data?.total,
    },
  ]);
  const next = $derived(steps.find(({ made }) => !made));
</script>

{#if next && steps.every(({ made }) => made !== undefined)}
  <Section
    title="Get started"
    description="{steps.filter(({ made }) => made).length} of {steps.length} steps done"
  >
    <ol class="panel divided">
      {#each steps as step, index (step.title)}
        <li class="row padded">
          <span
            class="number"
            data-tone={step.made ? 'success' : step === next ? 'accent' : 'neutral'}
          >
            {#if step.made}<Check /><span class="visually-hidden">Done:</span>{:else}{index +
                1}{/if}
          </span>
          <div>
            <strong>{step.title}</strong>
            <p class="small muted">{step.text}</p>
          </div>
          {#if step === next}<Button variant="primary" href={step.href}>{step.button}</Button>{/if}
        </li>
      {/each}
    </ol>
  </Section>
{/if}

<style>
  li {
    --gap: 0.875rem;
  }
  li div {
    flex: 1 1 14rem;
  }
  .number {
    display: grid;
    place-items: center;
    width: 1.75rem;
    height: 1.75rem;
    border-radius: 50%;
    background: var(--tone-soft);
    color: var(--tone);
    font-weight: 560;
  }
</style>
