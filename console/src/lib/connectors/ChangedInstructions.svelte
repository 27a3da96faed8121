<script lang="ts">
  import { Action } from '#lib/api/action.svelte.ts';
  import { api } from '#lib/api/client.ts';
  import type { Connector } from '#lib/api/types.ts';
  import { managesSettings } from '#lib/session.ts';
  import Button from '#lib/ui/Button.svelte';
  import CodeBlock from '#lib/ui/CodeBlock.svelte';
  import Dialog from '#lib/ui/Dialog.svelte';
  import Diff from '#lib/ui/Diff.svelte';
  import FormDialog from '#lib/ui/FormDialog.svelte';
  import Notice from '#lib/ui/Notice.svelte';

  const { connector, isFilesOnly }: { connector: Connector; isFilesOnly: boolean } = $props();
  const needsFile = $derived(isFilesOnly || connector.instructions.declared_hash !== null);
  // Held as they were when opened, so that what is approved is what was read.
  let reviewed = $state.raw<Connector['instructions']>();
  const isFirst = $derived(connector.instructions.approved === null);
  const title = $derived(
    isFirst ? 'The server has instructions to review' : 'The server’s instructions changed',
  );
  const approver = $derived.by(() => {
    if (needsFile) return 'the organization’s file approves';
    return managesSettings() ? 'you approve' : 'an admin approves';
  });
  const close = () => (reviewed = undefined);

  const approve = new Action(() =>
    api('PATCH /api/connectors/{name}', {
      params: { name: connector.name },
      body: { instructions_hash: reviewed?.discovered_hash },
    }),
  );
</script>

{#if connector.server && connector.instructions.approved !== connector.instructions.discovered}
  <Notice tone="warning" {title}>
    <div class="row spread">
      Agents get {isFirst ? 'none' : 'the approved ones'} until {approver}
      {isFirst ? 'them' : 'the change'}.
      {#if managesSettings()}<Button onclick={() => (reviewed = connector.instructions)}>
          Review instructions
        </Button>{/if}
    </div>
  </Notice>
{/if}
{#snippet changes({ approved, discovered, discovered_hash }: Connector['instructions'])}
  <Diff before={approved ?? ''} after={discovered ?? ''} />
  {#if connector.source === 'file' || isFilesOnly}
    <p class="muted">
      To approve them in the organization’s file, {connector.source === 'file'
        ? 'give the connector'
        : 'declare the connector there with'} this line.
    </p>
    <CodeBlock label="line for the file" text="instructionsHash: {discovered_hash}" />
  {/if}
{/snippet}

{#if reviewed && needsFile}
  <Dialog {title} wide onclose={close}>{@render changes(reviewed)}</Dialog>
{:else if reviewed}
  <FormDialog {title} wide action={approve} submit="Approve instructions" onclose={close}>
    {@render changes(reviewed)}
  </FormDialog>
{/if}
