<script lang="ts">
  import type { Team } from '#lib/api/types.ts';
  import SelectField from '#lib/ui/SelectField.svelte';

  let { teams, value = $bindable() }: { teams: Team[]; value: string } = $props();
</script>

<SelectField
  label="Team"
  required
  hint={teams.length === 0 ? 'There is no team yet. Make one under Teams.' : undefined}
  bind:value
>
  <option value="" disabled>Choose a team</option>
  {#each teams as { id, name } (id)}<option value={id}>{name}</option>{/each}
</SelectField>
