<script lang="ts">
  import RefreshCw from '@lucide/svelte/icons/refresh-cw';
  import { Action } from '#lib/api/action.svelte.ts';
  import { api } from '#lib/api/client.ts';
  import SourcePanel from '#lib/catalog/SourcePanel.svelte';
  import { followSources } from '#lib/catalog/sources.svelte.ts';
  import { can } from '#lib/session.ts';
  import Button from '#lib/ui/Button.svelte';
  import Loaded from '#lib/ui/Loaded.svelte';
  import Notice from '#lib/ui/Notice.svelte';
  import PageHeader from '#lib/ui/PageHeader.svelte';

  const query = followSources();
  const sync = new Action(() => api('POST /api/catalog/sync'));
  const canSync = $derived(
    query.data?.offline === false && query.data.sources.some(({ address }) => address),
  );
</script>

<PageHeader
  title="Catalog sources"
  description="Where the catalog’s servers come from, and why some are left out."
  back={{ label: 'Connectors', href: '/connectors' }}
>
  {#if canSync && can('organization.settings.manage')}
    <Button icon={RefreshCw} busy={sync.pending} onclick={() => sync.runOrToast()}>Sync now</Button>
  {/if}
</PageHeader>
<Loaded {query}>
  {#snippet children({ offline, sources })}
    {#if offline}
      <Notice>
        <code>SLUICE_OFFLINE</code> is on, so Sluice fetches no registry, catalog or icon. What it fetched
        before is still listed.
      </Notice>
    {/if}
    {#each sources as source (source.name)}<SourcePanel {source} />{/each}
  {/snippet}
</Loaded>
