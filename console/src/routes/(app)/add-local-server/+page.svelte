<script lang="ts">
  import { onDestroy } from 'svelte';
  import { goto } from '$app/navigation';
  import { Action } from '#lib/api/action.svelte.ts';
  import { api, ApiError } from '#lib/api/client.ts';
  import type { Connector, Reply } from '#lib/api/types.ts';
  import ConnectionFailure from '#lib/connectors/ConnectionFailure.svelte';
  import IconField from '#lib/connectors/IconField.svelte';
  import NameAndScope from '#lib/connectors/NameAndScope.svelte';
  import ServerFacts from '#lib/connectors/ServerFacts.svelte';
  import { slugOf } from '#lib/format.ts';
  import { bodyOf, draftOf, hostsIn, newProgressId, suggestedName } from '#lib/sandbox/package.ts';
  import PackageFields from '#lib/sandbox/PackageFields.svelte';
  import SandboxFault from '#lib/sandbox/SandboxFault.svelte';
  import ServerKind from '#lib/sandbox/ServerKind.svelte';
  import TrialProgress from '#lib/sandbox/TrialProgress.svelte';
  import { SHARED_STATE } from '#lib/sandbox/words.ts';
  import { approvedTools, type Tick, ticksFor } from '#lib/tools/ticks.ts';
  import ToolTicks from '#lib/tools/ToolTicks.svelte';
  import Form from '#lib/ui/Form.svelte';
  import Notice from '#lib/ui/Notice.svelte';
  import PageHeader from '#lib/ui/PageHeader.svelte';
  import Section from '#lib/ui/Section.svelte';
  import { toast } from '#lib/ui/toasts.svelte.ts';

  let draft = $state(draftOf());
  let name = $state('');
  let scope = $state<Connector['scope']>('organization');
  let team = $state('');
  let icon = $state<string>();
  let acceptsRisk = $state(false);
  let ticks = $state.raw<Tick[]>([]);
  let tickedFor = '';
  let progressId = $state('');

  // Leaving the page ends the test, and with it the temporary sandbox.
  const left = new AbortController();
  onDestroy(() => left.abort());

  // A result counts only for the server that was tested.
  let lastTest = $state.raw<{ of: string; result: Reply<'POST /api/connectors/test'> }>();
  const typed = $derived(JSON.stringify({ ...bodyOf(draft), idle_stop_s: undefined }));
  const result = $derived(lastTest?.of === typed ? lastTest.result : undefined);

  const test = new Action(async () => {
    const [of, stdio] = [typed, bodyOf(draft)];
    progressId = newProgressId();
    const body = { stdio, timeout_s: draft.timeoutSeconds, progress_id: progressId };
    const found = await api('POST /api/connectors/test', { body, signal: left.signal });
    lastTest = { of, result: found };
    if (!found.ok) return;
    ticks = ticksFor(found.tools, tickedFor === stdio.package ? ticks : undefined);
    tickedFor = stdio.package;
    name ||= slugOf(suggestedName(stdio.package));
  });

  function allowAndTest(host: string) {
    draft.hosts = hostsIn(`${draft.hosts} ${host}`).join(', ');
    void test.run();
  }

  const save = new Action(async () => {
    const body = {
      stdio: bodyOf(draft),
      timeout_s: draft.timeoutSeconds,
      name,
      scope,
      team: scope === 'team' ? team : undefined,
      tools: approvedTools(ticks),
      icon_data: icon,
      accept_risk: acceptsRisk,
    };
    await api('POST /api/connectors', { body }).catch(async (error: unknown) => {
      if (error instanceof ApiError && error.code === 'tool_changed') await test.run();
      throw error;
    });
    toast(`Added ${body.name}.`);
    await goto(`/connectors/${body.name}`);
  });
</script>

<PageHeader
  title="Add connector"
  description="Try a package in a temporary sandbox, then choose its tools. Nothing is saved until you add it."
  back={{ label: 'Connectors', href: '/connectors' }}
>
  <ServerKind kind="local" />
</PageHeader>
<div class="panel padded stack">
  <Form action={test} submit="Test connection" variant={result?.ok ? 'secondary' : 'primary'}>
    <PackageFields bind:draft />
  </Form>
  {#if test.pending}
    <TrialProgress id={progressId} />
  {:else if result?.ok}
    <div role="status"><Notice tone="success" title="The server answers" /></div>
    <ServerFacts found={result} isLocal />
  {:else if result?.error.sandbox}
    <SandboxFault
      message={result.error.message}
      fault={result.error.sandbox}
      onallow={allowAndTest}
    />
  {:else if result}
    <ConnectionFailure error={result.error} />
  {/if}
</div>
{#if result?.ok}
  <Section
    title="Tools"
    description="Agents get only ticked tools, as they are defined now. A tool that changes later is blocked until you approve it again."
  >
    <ToolTicks bind:ticks />
  </Section>
  <div class="panel padded">
    <Form action={save} submit="Add connector">
      <NameAndScope bind:name nameError={save.error?.fields.name} bind:scope bind:team />
      <IconField bind:data={icon} />
      <Notice>{SHARED_STATE}</Notice>
      <label class="choice">
        <input type="checkbox" required bind:checked={acceptsRisk} />
        I accept the risk: nobody has vetted this code, and it will see its variables and what agents
        send to it.
      </label>
    </Form>
  </div>
{/if}
