<script lang="ts">
  import { untrack } from 'svelte';
  import { Action } from '#lib/api/action.svelte.ts';
  import { api } from '#lib/api/client.ts';
  import type { Connector } from '#lib/api/types.ts';
  import FormDialog from '#lib/ui/FormDialog.svelte';
  import Notice from '#lib/ui/Notice.svelte';
  import { toast } from '#lib/ui/toasts.svelte.ts';
  import { bodyOf, draftOf } from './connection.ts';
  import ConnectionFields from './ConnectionFields.svelte';

  const { connector, onclose }: { connector: Connector; onclose: () => void } = $props();
  let draft = $state(untrack(() => draftOf(connector)));
  const moves = $derived(draft.url.trim() !== connector.url);

  const save = new Action(async () => {
    await api('PATCH /api/connectors/{name}', {
      params: { name: connector.name },
      body: bodyOf(draft),
    });
    toast('Saved the connection.');
  });
</script>

<FormDialog title="Edit {connector.name}" wide action={save} {onclose}>
  <ConnectionFields bind:draft storedToken={moves ? null : connector.token} error={save.error} />
  {#if moves}
    <Notice tone="warning">
      Secrets never follow to another address, so enter them again. A tool stays approved only if
      the new server defines it the same way.
    </Notice>
  {/if}
</FormDialog>
