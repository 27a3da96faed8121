<script lang="ts">
  import Plus from '@lucide/svelte/icons/plus';
  import X from '@lucide/svelte/icons/x';
  import { readAll } from '#lib/api/queries.ts';
  import type { Reply } from '#lib/api/types.ts';
  import Button from '#lib/ui/Button.svelte';
  import Options from '#lib/ui/Options.svelte';
  import SelectField from '#lib/ui/SelectField.svelte';
  import TextField from '#lib/ui/TextField.svelte';
  import { ROLES, TEAM_ROLES } from './words.ts';

  type Mappings = NonNullable<Reply<'GET /api/sso'>['provider']>['mappings'];

  let { mappings = $bindable() }: { mappings: Mappings } = $props();
  const teams = readAll('GET /api/teams');
</script>

{#each mappings as mapping, index (mapping)}
  <div class="mapping" role="group" aria-label="Mapping {index + 1}">
    <div class="columns">
      <TextField label="Group" required bind:value={mapping.group} />
      <SelectField label="Joins" bind:value={mapping.team}>
        <option value={null}>The organization</option>
        {#each teams.data ?? [] as { id, name } (id)}<option value={id}>Team {name}</option>{/each}
      </SelectField>
      <SelectField label="As" bind:value={mapping.role}>
        <Options
          labels={mapping.team ? TEAM_ROLES : { member: ROLES.member, admin: ROLES.admin }}
        />
      </SelectField>
    </div>
    <Button
      variant="ghost"
      icon={X}
      aria-label="Remove mapping {index + 1}"
      onclick={() => mappings.splice(index, 1)}
    />
  </div>
{/each}
<div class="row">
  <Button icon={Plus} onclick={() => mappings.push({ group: '', team: null, role: 'member' })}>
    Map a group
  </Button>
</div>

<style>
  .mapping {
    display: grid;
    grid-template-columns: minmax(0, 1fr) auto;
    align-items: end;
    gap: 0.5rem;
  }
</style>
