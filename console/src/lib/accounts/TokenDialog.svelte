<script lang="ts">
  import { Action } from '#lib/api/action.svelte.ts';
  import { api } from '#lib/api/client.ts';
  import FormDialog from '#lib/ui/FormDialog.svelte';
  import TextField from '#lib/ui/TextField.svelte';
  import { toast } from '#lib/ui/toasts.svelte.ts';
  import type { Account } from './words.ts';

  const { account, onclose }: { account: Account; onclose: () => void } = $props();
  const { connector, host, token_header: header } = $derived(account);
  let token = $state('');

  const save = new Action(async () => {
    await api('PUT /api/accounts/{connector}', { params: { connector }, body: { token } });
    toast(`Connected your account on ${connector}.`);
  });
</script>

<FormDialog title="Connect {connector}" action={save} submit="Connect" {onclose}>
  <TextField
    label={header ? `Your value for ${header}` : 'Your token'}
    type="password"
    autocomplete="new-password"
    required
    hint="Sluice keeps it encrypted and sends it only to {host}. It is never shown again."
    bind:value={token}
  />
</FormDialog>
