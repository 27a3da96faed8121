<!-- @component Calls a tool as an agent of the viewer's choice, and shows what the agent would get. -->
<script lang="ts">
  import type { QueryObserverResult } from '@tanstack/svelte-query';
  import { goto } from '$app/navigation';
  import { onDestroy, untrack } from 'svelte';
  import { addressValue } from '#lib/address.ts';
  import AgentPicker from '#lib/agents/AgentPicker.svelte';
  import { Action } from '#lib/api/action.svelte.ts';
  import { api, ApiError } from '#lib/api/client.ts';
  import { read } from '#lib/api/queries.ts';
  import type { Reply } from '#lib/api/types.ts';
  import Button from '#lib/ui/Button.svelte';
  import Form from '#lib/ui/Form.svelte';
  import Loaded from '#lib/ui/Loaded.svelte';
  import Section from '#lib/ui/Section.svelte';
  import ArgumentInputs from './ArgumentInputs.svelte';
  import AwaitedOutcome from './AwaitedOutcome.svelte';
  import { ArgumentsDraft } from './draft.svelte.ts';
  import Outcome from './Outcome.svelte';

  const PROSPECTS = {
    allow: 'The call runs at once.',
    approve: 'The call waits for approval.',
    deny: 'Its authority denies this kind of tool, so the call will be refused.',
    ungranted: 'It is not granted this tool, so the call will be refused.',
  };

  const { tool }: { tool: Reply<'GET /api/tools/{connector}/{tool}'> } = $props();
  const draft = new ArgumentsDraft(untrack(() => tool.input_schema));
  const agents = read('GET /api/agents', () => ({ query: { may_try: 'true', limit: 1 } }));

  const params = $derived({ connector: tool.connector, tool: tool.name });
  const closestGranted = (search: () => string) =>
    read('GET /api/tools/{connector}/{tool}/agents', () => ({
      params,
      query: { search: search(), may_try: 'true', limit: 1 },
    }));
  const first = closestGranted(() => '');
  let chosen = $state(addressValue('agent') || undefined);
  const agent = $derived(chosen ?? (first.data?.items[0] ?? agents.data?.items[0])?.name ?? '');
  const needed = $derived<QueryObserverResult>(first.isSuccess ? agents : first);
  const closest = closestGranted(() => agent);
  const verdictIn = (found: typeof closest.data) =>
    found && (found.items.find(({ name }) => name === agent)?.verdict ?? 'ungranted');
  const verdict = $derived(verdictIn(closest.data));
  const isAction = $derived(tool.classification === 'action');

  let isMeant = $state(false);
  let answered = $state.raw<Reply<'POST /api/agents/{name}/tries'>>();
  /** In the address, so that the outcome is still there after a visit to the approval. */
  const awaited = $derived({ name: addressValue('agent'), approval_id: addressValue('approval') });

  let outcome = $state<HTMLElement>();
  let isShown = true;
  onDestroy(() => (isShown = false));

  const call = new Action(async () => {
    const args = draft.read();
    if (!args)
      throw new ApiError(400, { code: 'invalid', detail: 'Mend the marked argument first.' });
    const name = agent;
    // The box that asks is shown only once the verdict is known, which may be after this press.
    if (isAction && !isMeant) {
      const { data } = await closest.refetch({ throwOnError: true });
      if (name !== agent || verdictIn(data) === 'allow')
        throw new ApiError(400, {
          code: 'invalid',
          detail: 'Say first that you mean this action.',
        });
    }
    answered = undefined;
    isMeant = false;
    const reply = await api('POST /api/agents/{name}/tries', {
      params: { name },
      body: { ...params, arguments: args },
    });
    if (!reply.approval_id) answered = reply;
    const approval = reply.approval_id && { approval: reply.approval_id };
    // They may have left the page while the call ran.
    if (isShown)
      await goto(`?${new URLSearchParams({ agent: name, ...approval })}`, {
        replace: true,
        reset: false,
      });
  });

  /** It lies below the form on a phone, and beside the top of a long one. */
  const showOutcome = () => outcome?.firstElementChild?.scrollIntoView({ block: 'nearest' });
</script>

<Section
  title="Try it"
  description="A real call, under the agent’s grants, limits, rules and approvals. Its record names you."
>
  <Loaded query={needed}>
    {#if agents.data?.total === 0}
      <div class="panel padded row spread">
        <span class="muted">A tool is tried as an agent, and you have none yet.</span>
        <Button href="/add-agent">New agent</Button>
      </div>
    {:else}
      <div class="panel halves">
        <div class="padded">
          <Form action={call} submit="Call tool" unsaved={false} ondone={showOutcome}>
            <AgentPicker
              label="As the agent"
              hint={agent && (verdict ? PROSPECTS[verdict] : 'Checking its grants…')}
              toTry={params}
              bind:value={() => agent, (name) => (chosen = name)}
            />
            <ArgumentInputs {draft} />
            {#if isAction && verdict === 'allow'}
              <label class="choice">
                <input type="checkbox" required bind:checked={isMeant} />
                Do this for real. It is an action, and nobody else is asked first.
              </label>
            {/if}
          </Form>
        </div>
        <div class="padded stack" role="status" aria-label="Outcome" bind:this={outcome}>
          {#if answered}
            <Outcome tried={answered} />
          {:else if call.pending}
            <p class="muted">Calling…</p>
          {:else if awaited.approval_id}
            {#key awaited.approval_id}<AwaitedOutcome params={awaited} />{/key}
          {:else}
            <p class="muted">What the agent gets appears here.</p>
          {/if}
        </div>
      </div>
    {/if}
  </Loaded>
</Section>

<style>
  .halves {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
  }
  .halves > :last-child > :global(:first-child) {
    scroll-margin-block: 5rem 12rem;
  }
  .halves > :last-child {
    border-top: 1px solid var(--line);
  }

  @media (width >= 64rem) {
    .halves {
      grid-template-columns: repeat(2, minmax(0, 1fr));
    }
    .halves > :last-child {
      border-top: 0;
      border-left: 1px solid var(--line);
    }
  }
</style>
