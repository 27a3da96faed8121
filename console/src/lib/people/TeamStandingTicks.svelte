<script lang="ts">
  import { read } from '#lib/api/queries.ts';
  import PermissionTicks from './PermissionTicks.svelte';
  import type { Membership } from './words.ts';

  let { membership = $bindable() }: { membership: Membership } = $props();
  const roles = read('GET /api/roles');
</script>

<PermissionTicks
  legend="More permissions in this team"
  offered={roles.data?.team[membership.role]}
  team={membership.team}
  bind:value={membership.permissions}
/>
