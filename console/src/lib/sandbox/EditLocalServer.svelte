<script lang="ts">
  import { untrack } from 'svelte';
  import { Action } from '#lib/api/action.svelte.ts';
  import { api } from '#lib/api/client.ts';
  import { read } from '#lib/api/queries.ts';
  import type { Connector } from '#lib/api/types.ts';
  import FormDialog from '#lib/ui/FormDialog.svelte';
  import Notice from '#lib/ui/Notice.svelte';
  import { toast } from '#lib/ui/toasts.svelte.ts';
  import { bodyOf, draftOf, type StoredPackage } from './package.ts';
  import PackageFields from './PackageFields.svelte';
  import Progress from './Progress.svelte';

  const {
    connector,
    stdio,
    onclose,
  }: { connector: Connector; stdio: StoredPackage; onclose: () => void } = $props();
  const params = $derived({ name: connector.name });
  const stored = untrack(() => draftOf(stdio, connector.timeout_s));
  let draft = $state(structuredClone(stored));
  const launchOf = (each: typeof stored) => JSON.stringify({ ...bodyOf(each), idle_stop_s: null });
  const restarts = $derived(connector.enabled && launchOf(draft) !== launchOf(stored));
  const sandbox = read('GET /api/connectors/{name}/sandbox', () => ({ params }));

  const save = new Action(async () => {
    const edited = bodyOf(draft);
    // The field cannot show an argument that is empty or has line breaks, so untouched ones are not sent.
    const args = draft.args === stored.args ? undefined : edited.args;
    const body = { stdio: { ...edited, args }, timeout_s: draft.timeoutSeconds };
    const { error } = await api('PATCH /api/connectors/{name}', { params, body });
    if (error && restarts) toast(`Saved, but the server does not run. ${error.message}`, 'danger');
    else toast('Saved the server.');
  });
</script>

<FormDialog title="Edit {connector.name}" wide action={save} {onclose}>
  <PackageFields bind:draft error={save.error} />
  {#if restarts && save.pending}
    <Progress sandbox={sandbox.data?.state === 'running' ? undefined : sandbox.data} />
  {:else if restarts}
    <Notice tone="warning">
      Saving restarts the server, which loses its memory. A tool stays approved only if it is still
      defined the same way. Secrets follow to another version, but not to another package.
    </Notice>
  {/if}
</FormDialog>
