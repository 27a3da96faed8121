<script lang="ts">
  import { goto } from '$app/navigation';
  import { page } from '$app/state';
  import { Action } from '#lib/api/action.svelte.ts';
  import { api } from '#lib/api/client.ts';
  import { queryClient, read } from '#lib/api/queries.ts';
  import NewPassword from '#lib/people/NewPassword.svelte';
  import SsoButton from '#lib/people/SsoButton.svelte';
  import Doorway from '#lib/shell/Doorway.svelte';
  import Button from '#lib/ui/Button.svelte';
  import Form from '#lib/ui/Form.svelte';
  import Notice from '#lib/ui/Notice.svelte';
  import TextField from '#lib/ui/TextField.svelte';

  // In the fragment, so that it reaches no proxy's log.
  const token = $derived(new URLSearchParams(page.url.hash.slice(1)).get('token') ?? '');
  const preview = $derived(api('POST /api/join/preview', { body: { token } }));
  const session = read('GET /api/session');
  let name = $state<string>();
  let password = $state('');

  const join = new Action(async () => {
    await api('POST /api/join', { body: { token, name, password } });
    queryClient.clear();
    await goto('/', { replace: true });
  });
</script>

{#await preview then invited}
  {const isNew = $derived(invited.kind === 'invitation')}
  {const sso = $derived(session.data?.sso)}
  <Doorway
    title={isNew ? 'Welcome to Sluice' : 'Choose a new password'}
    description={isNew
      ? 'You are invited to use your company’s tools from your AI agents.'
      : undefined}
  >
    {#if sso && (isNew || !invited.takes_password)}
      <SsoButton {sso} />
      <p class="small muted">
        Use the account {invited.email}{invited.takes_password ? ', or choose a password' : ''}.
      </p>
    {/if}
    {#if invited.takes_password}
      <Form action={join} submit={isNew ? 'Create account' : 'Save and sign in'}>
        <TextField label="E-mail" autocomplete="username" readonly value={invited.email} />
        {#if isNew}
          <TextField
            label="Name"
            autocomplete="name"
            required
            error={join.error?.fields.name}
            bind:value={() => name ?? invited.name, (typed) => (name = typed)}
          />
        {/if}
        <NewPassword error={join.error} bind:value={password} />
      </Form>
    {/if}
  </Doorway>
{:catch error}
  <Doorway title="This link does not work">
    <Notice tone="danger">{error.message}</Notice>
    <Button href="/sign-in">Go to sign-in</Button>
  </Doorway>
{/await}
