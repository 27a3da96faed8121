<script lang="ts">
  import ConnectedPeople from '#lib/accounts/ConnectedPeople.svelte';
  import { read } from '#lib/api/queries.ts';
  import Declare from '#lib/config/Declare.svelte';
  import FromFile from '#lib/config/FromFile.svelte';
  import GatewayStatus from '#lib/config/GatewayStatus.svelte';
  import ChangedInstructions from '#lib/connectors/ChangedInstructions.svelte';
  import ConnectionFailure from '#lib/connectors/ConnectionFailure.svelte';
  import ConnectorActions from '#lib/connectors/ConnectorActions.svelte';
  import ConnectorFacts from '#lib/connectors/ConnectorFacts.svelte';
  import NextStep from '#lib/home/NextStep.svelte';
  import { connectorStatus } from '#lib/labels.ts';
  import Authorization from '#lib/oauth/Authorization.svelte';
  import { awaitsFirstReview } from '#lib/oauth/review.ts';
  import { managesSettings } from '#lib/session.ts';
  import SandboxPanel from '#lib/sandbox/SandboxPanel.svelte';
  import ToolReview from '#lib/tools/ToolReview.svelte';
  import Badge from '#lib/ui/Badge.svelte';
  import Loaded from '#lib/ui/Loaded.svelte';
  import Notice from '#lib/ui/Notice.svelte';
  import PageHeader from '#lib/ui/PageHeader.svelte';
  import type { PageProps } from './$types';

  const { params }: PageProps = $props();
  const query = read('GET /api/connectors/{name}', () => ({ params }));
  const status = read('GET /api/config/status');
  const isFilesOnly = $derived(status.data?.available === true && status.data.files_only);
</script>

<PageHeader title={params.name} back={{ label: 'Connectors', href: '/connectors' }}>
  {#snippet badges()}
    {#if query.data}<Badge {...connectorStatus(query.data)} />{/if}
  {/snippet}
  {#if query.data}<ConnectorActions connector={query.data} />{/if}
</PageHeader>
<NextStep />
<Loaded {query}>
  {#snippet children(connector)}
    {#if !connector.enabled}<Notice>
        This connector is disabled. No agent sees or calls its tools.
      </Notice>{/if}
    {#if connector.source === 'file'}<FromFile noun="connector" />{:else if isFilesOnly}<Notice>
        Only the organization’s file can approve tools. Declare this connector there to take it
        over.
      </Notice>{/if}
    {#if connector.error && !connector.error.sandbox && !connector.waits_for}
      <ConnectionFailure error={connector.error} />
    {/if}
    <ChangedInstructions {connector} {isFilesOnly} />
    <ConnectorFacts {connector} />
    {#if connector.stdio}<SandboxPanel {connector} stdio={connector.stdio} />{/if}
    <Authorization {connector} />
    {#if connector.own_accounts && managesSettings()}<ConnectedPeople name={connector.name} />{/if}
    {#if !awaitsFirstReview(connector)}<ToolReview {connector} />{/if}
    {#if connector.source === 'file' || isFilesOnly}{#key connector.name}<Declare
          {connector}
        />{/key}{/if}
    <GatewayStatus />
  {/snippet}
</Loaded>
