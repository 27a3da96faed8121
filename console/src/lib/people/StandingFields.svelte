<script lang="ts">
  import X from '@lucide/svelte/icons/x';
  import { read, readAll } from '#lib/api/queries.ts';
  import { signedInPerson } from '#lib/session.ts';
  import Button from '#lib/ui/Button.svelte';
  import Options from '#lib/ui/Options.svelte';
  import SelectField from '#lib/ui/SelectField.svelte';
  import PermissionTicks from './PermissionTicks.svelte';
  import TeamStandingTicks from './TeamStandingTicks.svelte';
  import { ROLES, type Standing, TEAM_ROLES } from './words.ts';

  let { standing = $bindable() }: { standing: Standing } = $props();
  const roles = read('GET /api/roles');
  const teams = readAll('GET /api/teams');
  const nameOf = (team: string) => teams.data?.find(({ id }) => id === team)?.name ?? team;
  const others = $derived(
    teams.data?.filter(({ id }) => !standing.teams.some(({ team }) => team === id)) ?? [],
  );
  const ranks = Object.keys(ROLES) as Standing['role'][];
  const givable = $derived(ranks.slice(0, ranks.indexOf(signedInPerson()?.role ?? 'member') + 1));

  function join(select: HTMLSelectElement) {
    standing.teams.push({ team: select.value, role: 'member', permissions: [] });
    select.value = '';
  }
</script>

<div class="stack tight">
  <SelectField label="Role" hint={ROLES[standing.role].hint} bind:value={standing.role}>
    {#each ranks as role (role)}
      <option value={role} disabled={!givable.includes(role)}>{ROLES[role].label}</option>
    {/each}
  </SelectField>
  <PermissionTicks
    legend="More permissions, across the organization"
    offered={roles.data?.organization[standing.role]}
    bind:value={standing.permissions}
  />
</div>
<fieldset class="stack tight">
  <legend>Teams</legend>
  {#each standing.teams as membership, index (membership.team)}
    {const name = $derived(nameOf(membership.team))}
    <div class="panel stack tight">
      <div class="team">
        <strong>{name}</strong>
        <select aria-label="Role in {name}" bind:value={membership.role}>
          <Options labels={TEAM_ROLES} />
        </select>
        <Button
          variant="ghost"
          icon={X}
          aria-label="Remove from {name}"
          onclick={() => standing.teams.splice(index, 1)}
        />
      </div>
      <TeamStandingTicks bind:membership={() => membership, (is) => (standing.teams[index] = is)} />
    </div>
  {/each}
  {#if others.length > 0}
    <select aria-label="Add to a team" onchange={(event) => join(event.currentTarget)}>
      <option value="">Add to a team…</option>
      {#each others as { id, name } (id)}<option value={id}>{name}</option>{/each}
    </select>
  {:else if teams.data?.length === 0}
    <p class="small muted">There is no team yet. You can add them to one later.</p>
  {/if}
</fieldset>

<style>
  .panel {
    padding: 0.5rem 0.5rem 0.5rem 0.75rem;
  }
  .team {
    display: grid;
    grid-template-columns: minmax(0, 1fr) 9rem auto;
    align-items: center;
    gap: 0.5rem;
    overflow-wrap: anywhere;
  }
</style>
