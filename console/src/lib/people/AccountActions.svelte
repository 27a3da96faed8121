<script lang="ts">
  import { Action } from '#lib/api/action.svelte.ts';
  import { api } from '#lib/api/client.ts';
  import Button from '#lib/ui/Button.svelte';
  import FormDialog from '#lib/ui/FormDialog.svelte';
  import TextField from '#lib/ui/TextField.svelte';
  import { toast } from '#lib/ui/toasts.svelte.ts';
  import NewPassword from './NewPassword.svelte';
  import type { Account } from './words.ts';

  const { account }: { account: Account } = $props();
  let name = $state<string>();
  let passwords = $state<{ current_password: string; password: string }>();

  const rename = new Action(() => api('PATCH /api/account', { body: { name: name ?? '' } }));
  const change = new Action(async () => {
    if (passwords) await api('PUT /api/account/password', { body: passwords });
    toast('Changed your password, and signed you out everywhere else.');
  });
</script>

<Button onclick={() => (name = account.name)}>Change name</Button>
{#if account.has_password}
  <Button onclick={() => (passwords = { current_password: '', password: '' })}>
    Change password
  </Button>
{/if}
{#if name !== undefined}
  <FormDialog title="Change your name" action={rename} onclose={() => (name = undefined)}>
    <TextField label="Name" required error={rename.error?.fields.name} bind:value={name} />
  </FormDialog>
{:else if passwords}
  <FormDialog title="Change your password" action={change} onclose={() => (passwords = undefined)}>
    <TextField
      label="Current password"
      type="password"
      autocomplete="current-password"
      required
      bind:value={passwords.current_password}
    />
    <NewPassword label="New password" error={change.error} bind:value={passwords.password} />
  </FormDialog>
{/if}
