<script lang="ts">
  import { Action } from '#lib/api/action.svelte.ts';
  import { api } from '#lib/api/client.ts';
  import Dialog from '#lib/ui/Dialog.svelte';
  import Form from '#lib/ui/Form.svelte';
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

<Dialog title="Connect {connector}" {onclose}>
  <Form action={save} submit="Connect" ondone={onclose} oncancel={onclose}>
    <TextField
      label={header ? `Your value for ${header}` : 'Your token'}
      type="password"
      autocomplete="new-password"
      required
      hint="Sluice keeps it encrypted and sends it only to {host}. It is never shown again."
      bind:value={token}
    />
  </Form>
</Dialog>
