<script lang="ts">
  import { Action } from '#lib/api/action.svelte.ts';
  import { api } from '#lib/api/client.ts';
  import type { Connector } from '#lib/api/types.ts';
  import { managesSettings } from '#lib/session.ts';
  import Button from '#lib/ui/Button.svelte';
  import Dialog from '#lib/ui/Dialog.svelte';
  import Diff from '#lib/ui/Diff.svelte';
  import Form from '#lib/ui/Form.svelte';
  import Notice from '#lib/ui/Notice.svelte';

  const { connector }: { connector: Connector } = $props();
  // Held as they were when opened, so that what is approved is what was read.
  let reviewed = $state.raw<Connector['instructions']>();
  const close = () => (reviewed = undefined);

  const approve = new Action(() =>
    api('PATCH /api/connectors/{name}', {
      params: { name: connector.name },
      body: { instructions_hash: reviewed?.discovered_hash },
    }),
  );

  function open() {
    approve.error = undefined;
    reviewed = connector.instructions;
  }
</script>

{#if connector.server && connector.instructions.approved !== connector.instructions.discovered}
  <Notice tone="warning" title="The server’s instructions changed">
    <div class="row spread">
      Agents get the approved ones until {managesSettings() ? 'you approve' : 'an admin approves'} the
      change.
      {#if managesSettings()}<Button onclick={open}>Review instructions</Button>{/if}
    </div>
  </Notice>
{/if}
{#if reviewed}
  <Dialog title="Changed instructions" wide onclose={close}>
    <Form action={approve} submit="Approve instructions" ondone={close} oncancel={close}>
      <Diff before={reviewed.approved ?? ''} after={reviewed.discovered ?? ''} />
    </Form>
  </Dialog>
{/if}
