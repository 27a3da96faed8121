<script lang="ts">
  import Plug from '@lucide/svelte/icons/plug';
  import Plus from '@lucide/svelte/icons/plus';
  import { readAll } from '#lib/api/queries.ts';
  import GatewayStatus from '#lib/config/GatewayStatus.svelte';
  import ConnectorTable from '#lib/connectors/ConnectorTable.svelte';
  import { matches } from '#lib/format.ts';
  import { can } from '#lib/session.ts';
  import Button from '#lib/ui/Button.svelte';
  import EmptyState from '#lib/ui/EmptyState.svelte';
  import Loaded from '#lib/ui/Loaded.svelte';
  import PageHeader from '#lib/ui/PageHeader.svelte';
  import SearchBox from '#lib/ui/SearchBox.svelte';

  const query = readAll('GET /api/connectors');
  let search = $state('');
</script>

<PageHeader
  title="Connectors"
  description="The MCP servers behind Sluice. Their credentials stay in its vault."
>
  {#if can('organization.settings.manage')}<Button
      variant="primary"
      icon={Plus}
      href="/add-connector"
    >
      Add connector
    </Button>{/if}
</PageHeader>
<Loaded {query}>
  {#snippet children(connectors)}
    {const found = $derived(
      connectors.filter(({ name, server }) => matches(search, name, server?.name)),
    )}
    {#if connectors.length === 0}
      <EmptyState
        icon={Plug}
        title="No connectors yet"
        description="Connect a server once, and choose which of its tools agents may use."
      />
    {:else}
      <div class="stack">
        <SearchBox label="Search connectors" bind:value={search} />
        {#if found.length > 0}<ConnectorTable connectors={found} />{:else}<EmptyState
            title="No connector matches"
          />{/if}
      </div>
    {/if}
  {/snippet}
</Loaded>
<GatewayStatus />
