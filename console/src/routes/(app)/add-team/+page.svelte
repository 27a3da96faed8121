<script lang="ts">
  import { goto } from '$app/navigation';
  import { Action } from '#lib/api/action.svelte.ts';
  import { api } from '#lib/api/client.ts';
  import { readAll } from '#lib/api/queries.ts';
  import { slugOf } from '#lib/format.ts';
  import CapFields from '#lib/spend/CapFields.svelte';
  import type { SpendCap } from '#lib/spend/limits.ts';
  import GrantPicker from '#lib/teams/GrantPicker.svelte';
  import { withGrant } from '#lib/teams/grants.ts';
  import Form from '#lib/ui/Form.svelte';
  import Loaded from '#lib/ui/Loaded.svelte';
  import PageHeader from '#lib/ui/PageHeader.svelte';
  import Section from '#lib/ui/Section.svelte';
  import TextField from '#lib/ui/TextField.svelte';

  const query = readAll('GET /api/connectors');
  let name = $state('');
  let typedId = $state<string>();
  let allowance = $state.raw<string[]>([]);
  let cap = $state.raw<SpendCap | null>(null);
  const id = $derived(typedId ?? slugOf(name));

  const create = new Action(async () => {
    const team = await api('POST /api/teams', { body: { id, name, allowance, spend_cap: cap } });
    await goto(`/teams/${team.id}`);
  });
</script>

<PageHeader title="New team" back={{ label: 'Teams', href: '/teams' }} />
<div class="panel padded">
  <Form action={create} submit="Create team">
    <div class="columns">
      <TextField
        label="Name"
        required
        placeholder="Support"
        error={create.error?.fields.name}
        bind:value={name}
      />
      <TextField
        label="Id"
        required
        hint="Used in records and files. It cannot be changed."
        error={create.error?.fields.id}
        bind:value={() => id, (typed) => (typedId = typed)}
      />
    </div>
    <CapFields bind:cap error={create.error} />
    <Section title="Allowance" description="The most that any of this team’s agents can be given.">
      <Loaded {query}>
        {#snippet children(connectors)}
          <GrantPicker
            {connectors}
            holder={{ team: id }}
            grants={allowance}
            ontoggle={(...edit) => (allowance = withGrant(allowance, ...edit))}
          />
        {/snippet}
      </Loaded>
    </Section>
  </Form>
</div>
