<script lang="ts">
  import { readAll } from '#lib/api/queries.ts';
  import { SCOPES } from '#lib/labels.ts';
  import { managesSettings } from '#lib/session.ts';
  import TeamField from '#lib/teams/TeamField.svelte';
  import Options from '#lib/ui/Options.svelte';
  import SelectField from '#lib/ui/SelectField.svelte';
  import TextField from '#lib/ui/TextField.svelte';
  import type { Addition } from './addition.svelte.ts';

  interface Props {
    addition: Addition<{ ok: boolean }>;
    nameError: string | undefined;
  }

  const { addition, nameError }: Props = $props();
  const teams = readAll('GET /api/teams');
</script>

<div class="columns">
  <TextField
    label="Name"
    required
    maxlength={40}
    hint="Agents see its tools as {addition.name || 'name'}__tool."
    error={nameError}
    bind:value={addition.name}
  />
  <SelectField
    label="Scope"
    hint={SCOPES[addition.scope].hint}
    disabled={!managesSettings()}
    bind:value={addition.scope}
  >
    <Options labels={SCOPES} />
  </SelectField>
  {#if addition.scope === 'team' && teams.data}
    <TeamField teams={teams.data} bind:value={addition.team} />
  {/if}
</div>
