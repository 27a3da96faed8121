<script lang="ts">
  import { goto } from '$app/navigation';
  import { Action } from '#lib/api/action.svelte.ts';
  import { api } from '#lib/api/client.ts';
  import type { Reply } from '#lib/api/types.ts';
  import { count } from '#lib/format.ts';
  import { signedInPerson } from '#lib/session.ts';
  import Button from '#lib/ui/Button.svelte';
  import ConfirmButton from '#lib/ui/ConfirmButton.svelte';
  import FormDialog from '#lib/ui/FormDialog.svelte';
  import Notice from '#lib/ui/Notice.svelte';
  import TextField from '#lib/ui/TextField.svelte';
  import { toast } from '#lib/ui/toasts.svelte.ts';
  import EndingAuthorizations from './EndingAuthorizations.svelte';
  import LinkDialog from './LinkDialog.svelte';
  import StandingFields from './StandingFields.svelte';
  import { type Account, type Standing, standingOf } from './words.ts';

  const { person }: { person: Reply<'GET /api/people/{id}'> } = $props();
  const params = $derived({ id: person.id });
  let editing = $state<{ opened: Account; name: string; email: string; standing: Standing }>();
  let issued = $state.raw<Reply<'POST /api/people/{id}/link'>>();

  const leavesTeam = $derived(
    editing?.opened.teams.some(
      ({ team }) => !editing?.standing.teams.some((is) => is.team === team),
    ),
  );

  // Only what was edited, so that saving undoes nothing that someone else changed meanwhile.
  const save = new Action(async () => {
    if (!editing) return;
    const { opened, standing, ...named } = editing;
    const edited = Object.entries({ ...named, ...standing }).filter(
      ([field, value]) => JSON.stringify(value) !== JSON.stringify(opened[field as keyof Account]),
    );
    await api('PATCH /api/people/{id}', { params, body: Object.fromEntries(edited) });
    toast('Saved the changes.');
  });

  function open() {
    const { name, email } = person;
    editing = { opened: person, name, email, standing: standingOf(person) };
  }

  async function makeLink() {
    issued = await api('POST /api/people/{id}/link', { params });
  }

  async function remove() {
    const { name } = person;
    await api('DELETE /api/people/{id}', { params });
    toast(`Removed ${name}.`);
    await goto('/people');
  }
</script>

<Button onclick={open}>Edit</Button>
{#if person.status === 'invited'}
  <ConfirmButton label="New link" question="Make a new invitation link?" onconfirm={makeLink}>
    The earlier link stops working.
  </ConfirmButton>
{:else if person.id !== signedInPerson()?.id}
  <ConfirmButton
    label="Reset password"
    question="Reset the password of {person.name}?"
    onconfirm={makeLink}
  >
    Their password, sessions and API tokens stop working at once; their agents go on. You get a link
    with which they choose a new password.
  </ConfirmButton>
{/if}
<ConfirmButton label="Remove" question="Remove {person.name}?" onconfirm={remove}>
  Their sessions, API tokens and connected accounts end at once, with
  {count(person.agents.length, 'personal agent')} and
  {count(person.connectors.length, 'personal connector')}. Shared connectors that they authorized
  need authorizing again, and notice channels whose address they entered are switched off. This
  cannot be undone.
  {#if person.uses_sso}Remove them at the identity provider too, or they may sign in afresh.{/if}
</ConfirmButton>

{#if editing}
  <FormDialog title="Edit {person.name}" wide action={save} onclose={() => (editing = undefined)}>
    <div class="columns">
      <TextField label="Name" required error={save.error?.fields.name} bind:value={editing.name} />
      <TextField
        label="E-mail"
        type="email"
        required
        error={save.error?.fields.email}
        bind:value={editing.email}
      />
    </div>
    <StandingFields bind:standing={editing.standing} />
    <EndingAuthorizations connectors={person.authorized_connectors} standing={editing.standing} />
    {#if leavesTeam && person.agents.length > 0}
      <Notice tone="warning">Their personal agents in a team that they leave are revoked.</Notice>
    {/if}
    {#if person.uses_sso}
      <Notice>At their next sign-in, mapped groups set their role and teams again.</Notice>
    {/if}
  </FormDialog>
{/if}
{#if issued}<LinkDialog {issued} onclose={() => (issued = undefined)} />{/if}
