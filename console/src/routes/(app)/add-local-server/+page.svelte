<script lang="ts">
  import { onDestroy } from 'svelte';
  import { Action } from '#lib/api/action.svelte.ts';
  import { api } from '#lib/api/client.ts';
  import type { Reply } from '#lib/api/types.ts';
  import AddConnector from '#lib/connectors/AddConnector.svelte';
  import { Addition } from '#lib/connectors/addition.svelte.ts';
  import ConnectionFailure from '#lib/connectors/ConnectionFailure.svelte';
  import { slugOf } from '#lib/format.ts';
  import { bodyOf, draftOf, hostsIn, newProgressId, suggestedName } from '#lib/sandbox/package.ts';
  import PackageFields from '#lib/sandbox/PackageFields.svelte';
  import SandboxFault from '#lib/sandbox/SandboxFault.svelte';
  import TrialProgress from '#lib/sandbox/TrialProgress.svelte';
  import Form from '#lib/ui/Form.svelte';

  let draft = $state(draftOf());
  let progressId = $state('');

  // Leaving the page ends the test, and with it the temporary sandbox.
  const left = new AbortController();
  onDestroy(() => left.abort());

  const addition = new Addition<Reply<'POST /api/connectors/test'>>(() => ({
    ...bodyOf(draft),
    idle_stop_s: undefined,
  }));
  const { result } = $derived(addition);
  const server = () => ({ stdio: bodyOf(draft), timeout_s: draft.timeoutSeconds });

  const test = new Action(async () => {
    progressId = newProgressId();
    const body = { ...server(), progress_id: progressId };
    const found = await addition.test(() =>
      api('POST /api/connectors/test', { body, signal: left.signal }),
    );
    if (!found.ok) return;
    addition.offerTools(body.stdio.package, found.tools);
    addition.name ||= slugOf(suggestedName(body.stdio.package));
  });

  function allowAndTest(host: string) {
    draft.hosts = hostsIn(`${draft.hosts} ${host}`).join(', ');
    void test.run();
  }
</script>

<AddConnector kind="local" {addition} {test} {server}>
  <Form action={test} submit="Test connection" variant={result?.ok ? 'secondary' : 'primary'}>
    <PackageFields bind:draft error={test.error} />
  </Form>
  {#if test.pending}
    <TrialProgress id={progressId} />
  {:else if result?.ok === false && result.error.sandbox}
    <SandboxFault
      message={result.error.message}
      fault={result.error.sandbox}
      onallow={allowAndTest}
    />
  {:else if result?.ok === false}
    <ConnectionFailure error={result.error} />
  {/if}
</AddConnector>
