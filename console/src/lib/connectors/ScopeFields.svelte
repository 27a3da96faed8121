<script lang="ts">
  import { readAll } from '#lib/api/queries.ts';
  import type { Connector } from '#lib/api/types.ts';
  import { SCOPES } from '#lib/labels.ts';
  import { managesSettings } from '#lib/session.ts';
  import Options from '#lib/ui/Options.svelte';
  import SelectField from '#lib/ui/SelectField.svelte';
  import TeamField from '#lib/teams/TeamField.svelte';

  let { scope = $bindable(), team = $bindable() }: { scope: Connector['scope']; team: string } =
    $props();
  const teams = readAll('GET /api/teams');
  $effect(() => {
    if (!managesSettings()) scope = 'personal';
  });
</script>

<SelectField
  label="Scope"
  hint={SCOPES[scope].hint}
  disabled={!managesSettings()}
  bind:value={scope}
>
  <Options labels={SCOPES} />
</SelectField>
{#if scope === 'team' && teams.data}<TeamField teams={teams.data} bind:value={team} />{/if}
