<script lang="ts">
  import FileUp from '@lucide/svelte/icons/file-up';
  import Plug from '@lucide/svelte/icons/plug';
  import Plus from '@lucide/svelte/icons/plus';
  import { AddressSearch } from '#lib/address.svelte.ts';
  import { addressValue, setAddressValue } from '#lib/address.ts';
  import { read, readAll } from '#lib/api/queries.ts';
  import { isBusy, WAYS } from '#lib/catalog/catalog.ts';
  import CatalogResults from '#lib/catalog/CatalogResults.svelte';
  import CatalogSections from '#lib/catalog/CatalogSections.svelte';
  import ConnectDialog from '#lib/catalog/ConnectDialog.svelte';
  import InstalledRow from '#lib/catalog/InstalledRow.svelte';
  import { followSources } from '#lib/catalog/sources.svelte.ts';
  import GatewayStatus from '#lib/config/GatewayStatus.svelte';
  import ConnectorTable from '#lib/connectors/ConnectorTable.svelte';
  import { matches } from '#lib/format.ts';
  import NextStep from '#lib/home/NextStep.svelte';
  import { managesSettings } from '#lib/session.ts';
  import Button from '#lib/ui/Button.svelte';
  import EmptyState from '#lib/ui/EmptyState.svelte';
  import Loaded from '#lib/ui/Loaded.svelte';
  import Notice from '#lib/ui/Notice.svelte';
  import Options from '#lib/ui/Options.svelte';
  import PageHeader from '#lib/ui/PageHeader.svelte';
  import SearchBox from '#lib/ui/SearchBox.svelte';
  import Segments from '#lib/ui/Segments.svelte';

  const TABS = { catalog: { label: 'Catalog' }, custom: { label: 'Custom' } };
  const LONGEST_SEARCH = 200;

  const installed = readAll('GET /api/connectors', () => ({ query: { per_section: 0 } }));
  const catalog = read('GET /api/connectors', () => ({ query: { limit: 1, per_section: 6 } }));
  const sources = followSources();

  const search = new AddressSearch();
  const q = $derived(search.text.trim().slice(0, LONGEST_SEARCH));
  const tab = $derived(addressValue('tab') === 'custom' ? 'custom' : 'catalog');
  const item = $derived(addressValue('item'));
  const section = $derived(catalog.data?.sections.find(({ id }) => id === addressValue('section')));
  const way = $derived(
    (Object.keys(WAYS) as (keyof typeof WAYS)[]).find((each) => each === addressValue('way')),
  );
  const found = $derived(
    (installed.data ?? [])
      .filter(({ name, server }) => matches(q, name, server?.name))
      .toSorted((a, b) => Number(b.name === q) - Number(a.name === q)),
  );
  const unread = $derived(sources.data?.sources.filter(({ synced_at }) => !synced_at) ?? []);
</script>

<PageHeader
  title="Connectors"
  description="The MCP servers behind Sluice. Their credentials stay in its vault."
>
  {#if managesSettings()}
    <Button href="/catalog-sources">Sources</Button>
    <Button icon={FileUp} href="/import">Import</Button>
  {/if}
  <Button variant="primary" icon={Plus} href="/add-connector">Add connector</Button>
</PageHeader>
<NextStep />
<div class="row"><SearchBox label="Search connectors" bind:value={search.text} /></div>
{#if found.length > 0}<InstalledRow connectors={found} />{/if}

<div class="row spread">
  <Segments
    label="Kind of connector"
    labels={TABS}
    bind:value={() => tab, (chosen) => setAddressValue('tab', chosen === 'custom' ? chosen : '')}
  />
  {#if tab === 'catalog'}
    <div class="row filters">
      <select
        aria-label="Section"
        bind:value={() => section?.id ?? '', (id) => setAddressValue('section', id)}
      >
        <option value="">All sections</option>
        {#each catalog.data?.sections ?? [] as { id, title } (id)}
          <option value={id}>{title}</option>
        {/each}
      </select>
      <select
        aria-label="Way to connect"
        bind:value={() => way ?? '', (chosen) => setAddressValue('way', chosen)}
      >
        <option value="">Any way to connect</option>
        <Options labels={WAYS} />
      </select>
    </div>
  {/if}
</div>

{#if tab === 'custom'}
  <Loaded query={installed}>
    {const custom = $derived(found.filter(({ catalog_id }) => !catalog_id))}
    {#if custom.length > 0}
      <ConnectorTable label="Custom connectors" connectors={custom} />
    {:else}
      <EmptyState
        icon={Plug}
        title={q ? 'No custom connector matches' : 'No custom connectors yet'}
        description="Add any MCP server by its address, or import a client’s mcpServers file."
      />
    {/if}
  </Loaded>
{:else}
  {#if unread.some(isBusy)}
    <Notice tone="accent">Sluice is reading its sources. More servers will appear here.</Notice>
  {:else if managesSettings() && unread.some(({ status }) => status === 'failed')}
    <Notice tone="warning">
      Some servers are missing, because <a href="/catalog-sources">a source could not be read</a>.
    </Notice>
  {/if}
  {#if q || section || way}
    <CatalogResults title={section?.title ?? 'Results'} filter={{ q, section: section?.id, way }} />
  {:else}
    <Loaded query={catalog}>
      {#snippet children({ sections })}<CatalogSections {sections} />{/snippet}
    </Loaded>
  {/if}
{/if}
<GatewayStatus />
{#if item}
  {#key item}<ConnectDialog id={item} onclose={() => setAddressValue('item', '')} />{/key}
{/if}

<style>
  .filters select {
    width: auto;
  }
</style>
