<script lang="ts">
  import { Action } from '#lib/api/action.svelte.ts';
  import { api } from '#lib/api/client.ts';
  import Button from '#lib/ui/Button.svelte';
  import Dialog from '#lib/ui/Dialog.svelte';
  import Form from '#lib/ui/Form.svelte';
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

  function close() {
    name = passwords = rename.error = change.error = undefined;
  }
</script>

<Button onclick={() => (name = account.name)}>Change name</Button>
{#if account.has_password}
  <Button onclick={() => (passwords = { current_password: '', password: '' })}>
    Change password
  </Button>
{/if}
{#if name !== undefined}
  <Dialog title="Change your name" onclose={close}>
    <Form action={rename} submit="Save" ondone={close} oncancel={close}>
      <TextField label="Name" required error={rename.error?.fields.name} bind:value={name} />
    </Form>
  </Dialog>
{:else if passwords}
  <Dialog title="Change your password" onclose={close}>
    <Form action={change} submit="Save" ondone={close} oncancel={close}>
      <TextField
        label="Current password"
        type="password"
        autocomplete="current-password"
        required
        bind:value={passwords.current_password}
      />
      <NewPassword label="New password" error={change.error} bind:value={passwords.password} />
    </Form>
  </Dialog>
{/if}
