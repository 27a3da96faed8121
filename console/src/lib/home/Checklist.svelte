<!-- @component Leads from an empty Sluice to a client's first call. It stores nothing of its own. -->
<script lang="ts">
  import { read, readAll } from '#lib/api/queries.ts';
  import { QUICK_POLL_MS } from '#lib/requests/polling.ts';
  import Button from '#lib/ui/Button.svelte';
  import Section from '#lib/ui/Section.svelte';
  import FirstAgent from './FirstAgent.svelte';
  import FirstCall from './FirstCall.svelte';
  import FirstSuccess from './FirstSuccess.svelte';
  import Step from './Step.svelte';

  /** With more calls behind it than this, nobody is still getting started. */
  const FEW = 50;
  const NEWS_MS = 3_600_000;

  let isWaiting = $state(false);
  const connectors = readAll('GET /api/connectors', () => ({ query: { per_section: 0 } }));
  const agents = read('GET /api/agents', () => ({ query: { limit: 1 } }));
  const succeeded = read('GET /api/requests', () => ({
    query: { outcome: 'succeeded' as const, limit: FEW },
    refetchInterval: isWaiting ? QUICK_POLL_MS : undefined,
  }));

  const usable = $derived(connectors.data?.filter((one) => one.eligible_tools.length > 0) ?? []);
  const unready = $derived(connectors.data?.[0]);
  const agent = $derived(agents.data?.items[0]);
  const firstCall = $derived(succeeded.data?.items.findLast(({ door }) => door !== 'console'));
  const isNew = $derived(connectors.data && agents.data && succeeded.data?.next_cursor === null);
  const done = $derived([usable.length > 0, !!agent, false]);
  const current = $derived(done.indexOf(false) + 1);
  $effect(() => {
    isWaiting = !!isNew && !!agent && !firstCall;
  });

  /** Known only here, and only until the page is left. */
  let made = $state.raw<{ name: string; key: string }>();
</script>

{#if isNew && !firstCall}
  <Section title="Get started" description="{done.filter(Boolean).length} of 3 steps done">
    <ol class="panel divided">
      <Step
        number={1}
        {current}
        isDone={done[0]}
        title="Connect an MCP server"
        text="Pick one from the catalog, give its address, or bring in the config of a client that you use."
      >
        <div class="row">
          {#if unready}
            <Button variant="primary" href="/connectors/{unready.name}">
              Approve a tool of {unready.name}
            </Button>
          {/if}
          <Button variant={unready ? 'secondary' : 'primary'} href="/connectors">
            Browse the catalog
          </Button>
          <Button href="/add-connector">Add connector</Button>
          <Button href="/import">Import a config</Button>
        </div>
      </Step>
      <Step
        number={2}
        {current}
        isDone={done[1]}
        title="Make an agent for your client"
        text="It holds the key that your client calls with. Its team says which tools it may use."
      >
        <FirstAgent connectors={usable} onmade={(agent) => (made = agent)} />
      </Step>
      <Step
        number={3}
        {current}
        title="Call a tool from your client"
        text="This page notices the call."
      >
        {#if agent}<FirstCall {agent} key={made?.name === agent.name ? made.key : undefined} />{/if}
      </Step>
    </ol>
  </Section>
{:else if isNew && firstCall && Date.now() - Date.parse(firstCall.at) < NEWS_MS}
  <FirstSuccess request={firstCall} />
{/if}
