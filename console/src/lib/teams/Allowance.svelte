<script lang="ts">
  import { SvelteMap } from 'svelte/reactivity';
  import { Action } from '#lib/api/action.svelte.ts';
  import { api } from '#lib/api/client.ts';
  import { readAll } from '#lib/api/queries.ts';
  import type { Team } from '#lib/api/types.ts';
  import { canOver } from '#lib/session.ts';
  import Form from '#lib/ui/Form.svelte';
  import Loaded from '#lib/ui/Loaded.svelte';
  import Section from '#lib/ui/Section.svelte';
  import { toast } from '#lib/ui/toasts.svelte.ts';
  import GrantList from './GrantList.svelte';
  import GrantPicker from './GrantPicker.svelte';
  import { withGrant } from './grants.ts';

  const { team }: { team: Team } = $props();
  const query = readAll('GET /api/connectors');

  // Kept apart from the stored list, so that saving undoes nothing that someone else changed.
  const edits = new SvelteMap<string, boolean>();
  const grants = $derived(
    [...edits].reduce((list, edit) => withGrant(list, ...edit), team.allowance),
  );
  const discard = () => edits.clear();

  const save = new Action(async () => {
    await api('PUT /api/teams/{id}/allowance', {
      params: { id: team.id },
      body: { resources: grants },
    });
    toast('Saved the allowance.');
  });
</script>

<Section title="Allowance" description="The most that any of this team’s agents can be given.">
  <Loaded {query}>
    {#snippet children(connectors)}
      {#if team.source === 'console' && canOver('team.allowance.manage', { team: team.id })}
        <Form
          action={save}
          submit="Save allowance"
          disabled={edits.size === 0}
          unsaved={edits.size > 0}
          ondone={discard}
          oncancel={edits.size > 0 ? discard : undefined}
        >
          <GrantPicker
            {connectors}
            holder={{ team: team.id }}
            {grants}
            ontoggle={(resource, isGranted) => edits.set(resource, isGranted)}
          />
        </Form>
      {:else}
        <GrantList grants={team.allowance} />
      {/if}
    {/snippet}
  </Loaded>
</Section>
