<script lang="ts">
  import { goto } from '$app/navigation';
  import { Action } from '#lib/api/action.svelte.ts';
  import { api } from '#lib/api/client.ts';
  import type { Agent } from '#lib/api/types.ts';
  import Button from '#lib/ui/Button.svelte';
  import ConfirmButton from '#lib/ui/ConfirmButton.svelte';
  import FormDialog from '#lib/ui/FormDialog.svelte';
  import { toast } from '#lib/ui/toasts.svelte.ts';
  import AgentFields from './AgentFields.svelte';
  import { type AgentSettings, changesIn, settingsOf } from './settings.ts';

  const { agent, onkey }: { agent: Agent; onkey: (key: string) => void } = $props();
  const params = $derived({ name: agent.name });
  let editing = $state<{ opened: Agent; settings: AgentSettings }>();

  const save = new Action(async () => {
    const body = editing ? changesIn(editing.settings, editing.opened) : {};
    await api('PATCH /api/agents/{name}', { params, body });
    toast('Saved the agent.');
  });

  async function replaceKey() {
    onkey((await api('POST /api/agents/{name}/key', { params })).key);
  }

  async function revoke() {
    const { name } = params;
    await api('DELETE /api/agents/{name}', { params });
    toast(`Revoked ${name}.`);
    await goto('/agents');
  }
</script>

{#if agent.may_change}
  <Button onclick={() => (editing = { opened: agent, settings: settingsOf(agent) })}>Edit</Button>
{/if}
{#if agent.may_change && !agent.client}
  <ConfirmButton
    label="Replace key"
    question="Replace the key of {agent.name}?"
    onconfirm={replaceKey}
  >
    The old key stops working at once, and calls that wait for approval under it will not run.
  </ConfirmButton>
{/if}
<ConfirmButton label="Revoke" question="Revoke {agent.name}?" onconfirm={revoke}>
  {agent.client ? 'The client is signed out' : 'Its key stops working'} at once, and the agent is deleted.
  The records of its calls stay.
</ConfirmButton>
{#if editing}
  <FormDialog title="Edit {agent.name}" wide action={save} onclose={() => (editing = undefined)}>
    <AgentFields bind:settings={editing.settings} error={save.error} />
  </FormDialog>
{/if}
