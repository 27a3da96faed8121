<script lang="ts">
  import { goto } from '$app/navigation';
  import RefreshCw from '@lucide/svelte/icons/refresh-cw';
  import { addressValue } from '#lib/address.ts';
  import { Action } from '#lib/api/action.svelte.ts';
  import { api } from '#lib/api/client.ts';
  import type { Connector } from '#lib/api/types.ts';
  import { count } from '#lib/format.ts';
  import EditLocalServer from '#lib/sandbox/EditLocalServer.svelte';
  import Button from '#lib/ui/Button.svelte';
  import ConfirmButton from '#lib/ui/ConfirmButton.svelte';
  import { toast } from '#lib/ui/toasts.svelte.ts';
  import EditConnector from './EditConnector.svelte';

  const { connector }: { connector: Connector } = $props();
  const params = $derived({ name: connector.name });
  let isEditing = $state(addressValue('edit') !== '');

  const check = new Action(async () => {
    const { error, tools } = await api('POST /api/connectors/{name}/check', { params });
    const listed = tools.filter(({ state }) => state !== 'missing');
    if (error) toast(`Discovery failed. ${error.message}`, 'danger');
    else toast(`Discovered ${count(listed.length, 'tool')}`);
  });
  const toggle = new Action(() =>
    api('PATCH /api/connectors/{name}', { params, body: { enabled: !connector.enabled } }),
  );

  async function remove() {
    const { name } = params;
    await api('DELETE /api/connectors/{name}', { params });
    toast(`Deleted ${name}.`);
    await goto('/connectors');
  }
</script>

<Button icon={RefreshCw} busy={check.pending} onclick={() => check.runOrToast()}>
  Refresh connection
</Button>
{#if connector.source === 'console'}
  <Button onclick={() => (isEditing = true)}>Edit</Button>
  <Button onclick={() => toggle.runOrToast()}>{connector.enabled ? 'Disable' : 'Enable'}</Button>
  <ConfirmButton label="Delete" question="Delete {connector.name}?" onconfirm={remove}>
    Its secrets and the approvals of its tools are deleted with it, and it leaves every team’s
    allowance. This cannot be undone.
  </ConfirmButton>
{/if}
{#if isEditing && connector.stdio}
  <EditLocalServer {connector} stdio={connector.stdio} onclose={() => (isEditing = false)} />
{:else if isEditing}<EditConnector {connector} onclose={() => (isEditing = false)} />{/if}
