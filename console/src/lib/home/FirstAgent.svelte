<!-- @component Makes an agent from its name alone, and a team for it if there is none. -->
<script lang="ts">
  import { Action } from '#lib/api/action.svelte.ts';
  import { api } from '#lib/api/client.ts';
  import { readAll, refresh } from '#lib/api/queries.ts';
  import type { ConnectorSummary } from '#lib/api/types.ts';
  import { count, slugOf } from '#lib/format.ts';
  import { wholeConnector } from '#lib/teams/grants.ts';
  import TeamField from '#lib/teams/TeamField.svelte';
  import Form from '#lib/ui/Form.svelte';
  import Loaded from '#lib/ui/Loaded.svelte';
  import TextField from '#lib/ui/TextField.svelte';

  const FIRST_TEAM = { id: 'general', name: 'General' };
  const MOST_NAMED = 5;

  interface Props {
    connectors: ConnectorSummary[];
    onmade: (agent: { name: string; key: string }) => void;
  }

  const { connectors, onmade }: Props = $props();
  const teams = readAll('GET /api/teams');
  const shared = $derived(
    connectors.filter(({ scope }) => scope === 'organization').map(({ name }) => name),
  );
  const reach = $derived(
    shared.length > MOST_NAMED || shared.length === 0
      ? count(shared.length, 'connector')
      : new Intl.ListFormat('en').format(shared),
  );
  let name = $state('my-client');
  let chosen = $state('');
  const team = $derived(chosen || teams.data?.[0]?.id);

  async function makeTeam(): Promise<string> {
    await api('POST /api/teams', {
      body: { ...FIRST_TEAM, allowance: shared.map(wholeConnector) },
    });
    // If the agent's name is then refused, the next attempt must find this team.
    await refresh((key) => key === 'GET /api/teams');
    return FIRST_TEAM.id;
  }

  const create = new Action(async () => {
    const body = {
      name: slugOf(name),
      team: team ?? (await makeTeam()),
      policy: ['*'],
      // A personal connector serves only its owner's agents.
      owner: connectors.some(({ scope }) => scope === 'personal') ? 'me' : null,
    };
    onmade(await api('POST /api/agents', { body }));
  });
</script>

<Loaded query={teams}>
  {#snippet children(all)}
    <Form action={create} submit="Make agent" unsaved={false}>
      <div class="columns">
        <TextField label="Name" required error={create.error?.fields.name} bind:value={name} />
        {#if team}<TeamField teams={all} bind:value={() => team, (id) => (chosen = id)} />{/if}
      </div>
      {#if !team}
        <p class="small muted">
          This also makes the team “{FIRST_TEAM.name}”, which may use the approved tools of {reach}.
          To choose them yourself, start with a <a href="/add-team">New team</a>.
        </p>
      {/if}
    </Form>
  {/snippet}
</Loaded>

<style>
  .columns {
    max-width: 32rem;
  }
</style>
