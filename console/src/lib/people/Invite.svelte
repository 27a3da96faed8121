<script lang="ts">
  import UserPlus from '@lucide/svelte/icons/user-plus';
  import { Action } from '#lib/api/action.svelte.ts';
  import { api } from '#lib/api/client.ts';
  import type { Reply } from '#lib/api/types.ts';
  import Button from '#lib/ui/Button.svelte';
  import FormDialog from '#lib/ui/FormDialog.svelte';
  import TextField from '#lib/ui/TextField.svelte';
  import LinkDialog from './LinkDialog.svelte';
  import StandingFields from './StandingFields.svelte';
  import type { Standing } from './words.ts';

  let draft = $state<{ email: string; name: string; standing: Standing }>();
  let issued = $state.raw<Reply<'POST /api/people'>>();

  const invite = new Action(async () => {
    if (!draft) return;
    const body = { ...draft.standing, email: draft.email, name: draft.name.trim() || undefined };
    issued = await api('POST /api/people', { body });
    draft = undefined;
  });

  function open() {
    draft = { email: '', name: '', standing: { role: 'member', teams: [], permissions: [] } };
  }
  const close = () => (draft = undefined);
</script>

<Button variant="primary" icon={UserPlus} onclick={open}>Invite</Button>
{#if draft}
  <FormDialog
    title="Invite a person"
    wide
    action={invite}
    submit="Create invitation"
    onclose={close}
  >
    <div class="columns">
      <TextField
        label="E-mail"
        type="email"
        required
        error={invite.error?.fields.email}
        bind:value={draft.email}
      />
      <TextField label="Name" placeholder="Optional" maxlength={100} bind:value={draft.name} />
    </div>
    <StandingFields bind:standing={draft.standing} />
  </FormDialog>
{:else if issued}
  <LinkDialog {issued} onclose={() => (issued = undefined)} />
{/if}
