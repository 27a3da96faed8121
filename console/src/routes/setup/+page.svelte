<script lang="ts">
  import { goto } from '$app/navigation';
  import { page } from '$app/state';
  import { Action } from '#lib/api/action.svelte.ts';
  import { api } from '#lib/api/client.ts';
  import NewPassword from '#lib/people/NewPassword.svelte';
  import Doorway from '#lib/shell/Doorway.svelte';
  import Form from '#lib/ui/Form.svelte';
  import Notice from '#lib/ui/Notice.svelte';
  import TextField from '#lib/ui/TextField.svelte';

  // In the fragment, so that it reaches no proxy's log.
  const token = $derived(new URLSearchParams(page.url.hash.slice(1)).get('token') ?? '');
  const owner = $state({ name: '', email: '', password: '' });
  const create = new Action(async () => {
    await api('POST /api/setup', { body: { token, ...owner } });
    await goto('/', { replace: true });
  });
  const errors = $derived(create.error?.fields ?? {});
</script>

<Doorway title="Welcome to Sluice" description="Create the owner’s account.">
  {#if token}
    <Form action={create} submit="Create account">
      <TextField
        label="Name"
        autocomplete="name"
        required
        error={errors.name}
        bind:value={owner.name}
      />
      <TextField
        label="E-mail"
        type="email"
        autocomplete="username"
        required
        error={errors.email}
        bind:value={owner.email}
      />
      <NewPassword error={create.error} bind:value={owner.password} />
    </Form>
  {:else}
    <Notice title="Open the set-up link">
      Sluice printed it when it started. It proves that this installation is yours.
    </Notice>
    <p class="small muted">Have an account already? <a href="/sign-in?invited">Sign in</a>.</p>
  {/if}
</Doorway>
