<script lang="ts">
  import Badge from '#lib/ui/Badge.svelte';
  import Section from '#lib/ui/Section.svelte';
  import Table from '#lib/ui/Table.svelte';
  import Time from '#lib/ui/Time.svelte';
  import { type GatewayStatus, ROLES } from './status.ts';

  const { status }: { status: GatewayStatus } = $props();
</script>

<Section title="Processes" description="Each takes up a new revision within a second.">
  <Table label="Processes">
    {#snippet head()}
      <th>Host</th>
      <th class="wide-only">Role</th>
      <th>Revision</th>
      <th class="wide-only">Last heard</th>
    {/snippet}
    {#each status.processes as { id, host, role, revision, seen_at } (id)}
      <tr>
        <td><code>{host}</code></td>
        <td class="wide-only">{ROLES[role]}</td>
        <td>
          {revision}
          {#if revision >= status.revision}
            <Badge tone="success">Current</Badge>
          {:else}
            <Badge tone="warning">Behind</Badge>
          {/if}
        </td>
        <td class="wide-only muted"><Time at={seen_at} /></td>
      </tr>
    {/each}
  </Table>
</Section>
