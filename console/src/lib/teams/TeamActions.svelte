<script lang="ts">
  import { goto } from '$app/navigation';
  import { Action } from '#lib/api/action.svelte.ts';
  import { api } from '#lib/api/client.ts';
  import type { Team } from '#lib/api/types.ts';
  import Button from '#lib/ui/Button.svelte';
  import ConfirmButton from '#lib/ui/ConfirmButton.svelte';
  import FormDialog from '#lib/ui/FormDialog.svelte';
  import TextField from '#lib/ui/TextField.svelte';
  import { toast } from '#lib/ui/toasts.svelte.ts';

  const { team }: { team: Team } = $props();
  const params = $derived({ id: team.id });
  let newName = $state<string>();
  const close = () => (newName = undefined);
  const rename = new Action(() =>
    api('PATCH /api/teams/{id}', { params, body: { name: newName } }),
  );

  async function remove() {
    const { name } = team;
    await api('DELETE /api/teams/{id}', { params });
    toast(`Deleted ${name}.`);
    await goto('/teams');
  }
</script>

<Button onclick={() => (newName = team.name)}>Rename</Button>
<ConfirmButton label="Delete" question="Delete {team.name}?" onconfirm={remove}>
  Its allowance is deleted with it. This cannot be undone.
</ConfirmButton>
{#if newName !== undefined}
  <FormDialog title="Rename team" action={rename} submit="Rename" onclose={close}>
    <TextField
      label="Name"
      required
      hint="Its id stays {team.id}."
      error={rename.error?.fields.name}
      bind:value={newName}
    />
  </FormDialog>
{/if}
