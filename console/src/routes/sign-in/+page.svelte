<script lang="ts">
  import { goto } from '$app/navigation';
  import { Action } from '#lib/api/action.svelte.ts';
  import { api } from '#lib/api/client.ts';
  import { queryClient } from '#lib/api/queries.ts';
  import { addressAfterSignIn } from '#lib/session.ts';
  import Doorway from '#lib/shell/Doorway.svelte';
  import Form from '#lib/ui/Form.svelte';
  import TextField from '#lib/ui/TextField.svelte';

  const body = $state({ email: '', password: '' });
  const signIn = new Action(async () => {
    await api('POST /api/session', { body });
    queryClient.clear();
    await goto(addressAfterSignIn(location.href), { replace: true });
  });
</script>

<Doorway title="Sign in to Sluice">
  <Form action={signIn} submit="Sign in">
    <TextField
      label="E-mail"
      type="email"
      autocomplete="username"
      required
      error={signIn.error?.fields.email}
      bind:value={body.email}
    />
    <TextField
      label="Password"
      type="password"
      autocomplete="current-password"
      required
      bind:value={body.password}
    />
  </Form>
</Doorway>
