<script lang="ts">
  import { goto } from '$app/navigation';
  import { Action } from '#lib/api/action.svelte.ts';
  import { api } from '#lib/api/client.ts';
  import { queryClient } from '#lib/api/queries.ts';
  import SsoButton from '#lib/people/SsoButton.svelte';
  import { addressAfterSignIn } from '#lib/session.ts';
  import Doorway from '#lib/shell/Doorway.svelte';
  import Button from '#lib/ui/Button.svelte';
  import Form from '#lib/ui/Form.svelte';
  import Notice from '#lib/ui/Notice.svelte';
  import TextField from '#lib/ui/TextField.svelte';
  import type { PageProps } from './$types';

  const { data }: PageProps = $props();
  let wantsPassword = $state(false);
  const body = $state({ email: '', password: '' });
  const signIn = new Action(async () => {
    await api('POST /api/session', { body });
    queryClient.clear();
    await goto(addressAfterSignIn(location.href), { replace: true });
  });
</script>

<Doorway title="Sign in to Sluice">
  {#if data.sso?.refusal}<Notice tone="danger">{data.sso.refusal}</Notice>{/if}
  {#if data.sso}<SsoButton sso={data.sso} next={addressAfterSignIn(location.href)} />{/if}
  {#if data.sso?.required && !wantsPassword}
    <Button variant="ghost" onclick={() => (wantsPassword = true)}>Use an owner’s password</Button>
  {:else}
    {#if data.sso}<p class="small muted">Or use a password.</p>{/if}
    <Form action={signIn} submit="Sign in" variant={data.sso ? 'secondary' : 'primary'}>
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
    <p class="small muted">Forgot your password? An admin can give you a link to a new one.</p>
  {/if}
</Doorway>
