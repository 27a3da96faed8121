<script lang="ts">
  import { readAll } from '#lib/api/queries.ts';
  import type { Connector } from '#lib/api/types.ts';
  import { SCOPES } from '#lib/labels.ts';
  import { managesSettings } from '#lib/session.ts';
  import Options from '#lib/ui/Options.svelte';
  import SelectField from '#lib/ui/SelectField.svelte';
  import TextField from '#lib/ui/TextField.svelte';
  import TeamField from '#lib/teams/TeamField.svelte';

  interface Props {
    name: string;
    nameError: string | undefined;
    scope: Connector['scope'];
    team: string;
  }

  let { name = $bindable(), nameError, scope = $bindable(), team = $bindable() }: Props = $props();
  const teams = readAll('GET /api/teams');
  $effect(() => {
    if (!managesSettings()) scope = 'personal';
  });
</script>

<div class="columns">
  <TextField
    label="Name"
    required
    maxlength={40}
    hint="Agents see its tools as {name || 'name'}__tool."
    error={nameError}
    bind:value={name}
  />
  <SelectField
    label="Scope"
    hint={SCOPES[scope].hint}
    disabled={!managesSettings()}
    bind:value={scope}
  >
    <Options labels={SCOPES} />
  </SelectField>
  {#if scope === 'team' && teams.data}<TeamField teams={teams.data} bind:value={team} />{/if}
</div>
