<script lang="ts">
  import { Action } from '#lib/api/action.svelte.ts';
  import { api } from '#lib/api/client.ts';
  import { SLOW_POLL_MS } from '#lib/api/live.ts';
  import { read } from '#lib/api/queries.ts';
  import type { Team } from '#lib/api/types.ts';
  import { cost } from '#lib/format.ts';
  import { can, canOver } from '#lib/session.ts';
  import Button from '#lib/ui/Button.svelte';
  import FormDialog from '#lib/ui/FormDialog.svelte';
  import Loaded from '#lib/ui/Loaded.svelte';
  import Section from '#lib/ui/Section.svelte';
  import { toast } from '#lib/ui/toasts.svelte.ts';
  import CapFields from './CapFields.svelte';
  import type { SpendCap } from './limits.ts';
  import StandingPanel from './StandingPanel.svelte';

  const { team }: { team: Team } = $props();
  const params = $derived({ id: team.id });
  const query = read('GET /api/spend/teams/{id}', () => ({
    params,
    enabled: canOver('requests.read', { team: team.id }),
    refetchInterval: SLOW_POLL_MS,
  }));
  let editing = $state<{ cap: SpendCap | null }>();

  const save = new Action(async () => {
    await api('PATCH /api/teams/{id}', { params, body: { spend_cap: editing?.cap } });
    toast(editing?.cap ? 'Saved the cap.' : 'The team has no cap.');
  });
</script>

<Section title="Spend" description="What the calls of all its agents cost.">
  {#snippet actions()}
    {#if team.source === 'console' && can('organization.settings.manage')}
      <Button onclick={() => (editing = { cap: team.spend_cap })}>
        {team.spend_cap ? 'Change cap' : 'Set a cap'}
      </Button>
    {/if}
  {/snippet}
  {#if canOver('requests.read', { team: team.id })}
    <Loaded {query}>
      {#snippet children(standing)}<StandingPanel {standing} of="This team" />{/snippet}
    </Loaded>
  {:else if team.spend_cap}
    <p>Capped at {cost(team.spend_cap.micros)} a {team.spend_cap.per}.</p>
  {:else}
    <p class="muted">No cap.</p>
  {/if}
</Section>
{#if editing}
  <FormDialog title="Spend cap of {team.name}" action={save} onclose={() => (editing = undefined)}>
    <CapFields bind:cap={editing.cap} error={save.error} />
  </FormDialog>
{/if}
