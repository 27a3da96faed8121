<script lang="ts">
  import type { Installed } from '#lib/catalog/catalog.ts';
  import ChangeIcon from '#lib/catalog/ChangeIcon.svelte';
  import ServerIcon from '#lib/catalog/ServerIcon.svelte';
  import { connectorStatus, SCOPES } from '#lib/labels.ts';
  import { managesConnector } from '#lib/session.ts';
  import Badge from '#lib/ui/Badge.svelte';
  import Parts from '#lib/ui/Parts.svelte';
  import Table from '#lib/ui/Table.svelte';
  import Untrusted from '#lib/ui/Untrusted.svelte';
  import ToolNames from './ToolNames.svelte';

  const { label, connectors }: { label: string; connectors: Installed[] } = $props();
</script>

<Parts items={connectors}>
  {#snippet children(part)}
    <Table {label}>
      {#snippet head()}
        <th>Name</th>
        <th class="wide-only">Status</th>
        <th>Tools</th>
        <th class="wide-only">Scope</th>
        <th class="wide-only">Server</th>
      {/snippet}
      {#each part as connector (connector.name)}
        <tr>
          <td>
            <div class="name">
              {#if managesConnector(connector)}
                <ChangeIcon name={connector.name} rem={1.5} />
                <a class="row-link" href="/connectors/{connector.name}">{connector.name}</a>
              {:else}
                <ServerIcon key={connector.icon} name={connector.name} rem={1.5} />
                <strong>{connector.name}</strong>
              {/if}
            </div>
            <div class="narrow-only status"><Badge {...connectorStatus(connector)} /></div>
          </td>
          <td class="wide-only"><Badge {...connectorStatus(connector)} /></td>
          <td>
            <div class="row tight tools">
              <ToolNames connector={connector.name} tools={connector.eligible_tools} />
              {#if connector.tools_to_review > 0}<Badge tone="warning">
                  {connector.tools_to_review} to review
                </Badge>{/if}
            </div>
          </td>
          <td class="wide-only wraps">
            {SCOPES[connector.scope].label} <span class="muted">{connector.team}</span>
          </td>
          <td class="wide-only wraps muted"><Untrusted text={connector.server?.name ?? '–'} /></td>
        </tr>
      {/each}
    </Table>
  {/snippet}
</Parts>

<style>
  .name {
    display: flex;
    align-items: center;
    gap: 0.5rem;
  }
  .status {
    margin: 0.125rem 0 0 2rem;
  }
  /* The button's words line up with the column's heading. */
  .tools > :global(button) {
    margin: -0.25rem 0 -0.25rem -0.8125rem;
  }
</style>
