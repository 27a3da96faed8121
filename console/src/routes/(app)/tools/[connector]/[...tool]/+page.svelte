<script lang="ts">
  import CircleOff from '@lucide/svelte/icons/circle-off';
  import { accessAddress } from '#lib/access/addresses.ts';
  import ToolBoundary from '#lib/access/ToolBoundary.svelte';
  import { ApiError } from '#lib/api/client.ts';
  import { read } from '#lib/api/queries.ts';
  import { ACTION_TYPES, APPROVAL_MODES, CLASSIFICATIONS, SCOPES } from '#lib/labels.ts';
  import { can } from '#lib/session.ts';
  import TryTool from '#lib/try/TryTool.svelte';
  import Badge from '#lib/ui/Badge.svelte';
  import Button from '#lib/ui/Button.svelte';
  import CopyButton from '#lib/ui/CopyButton.svelte';
  import EmptyState from '#lib/ui/EmptyState.svelte';
  import Fact from '#lib/ui/Fact.svelte';
  import Facts from '#lib/ui/Facts.svelte';
  import Loaded from '#lib/ui/Loaded.svelte';
  import PageHeader from '#lib/ui/PageHeader.svelte';
  import Untrusted from '#lib/ui/Untrusted.svelte';
  import type { PageProps } from './$types';

  const { params }: PageProps = $props();
  const query = read('GET /api/tools/{connector}/{tool}', () => ({ params }));
  const isUnavailable = $derived(query.error instanceof ApiError && query.error.status === 404);
  const resource = $derived(`tool:${params.connector}/${params.tool}`);
  const connectorPage = $derived(`/connectors/${encodeURIComponent(params.connector)}`);
  const isManager = $derived(can('organization.settings.manage'));
</script>

{#snippet copyable(text: string, label: string)}
  <code><Untrusted {text} /></code>
  <span><CopyButton {text} {label} /></span>
{/snippet}

<PageHeader
  title={params.tool}
  back={isManager
    ? { label: params.connector, href: connectorPage }
    : { label: 'Connectors', href: '/connectors' }}
>
  {#if query.data && !isUnavailable}
    <Button href={accessAddress({ resource })}>Explain access</Button>
    <Button href="/requests?{new URLSearchParams({ resource })}">See its calls</Button>
  {/if}
</PageHeader>

{#if isUnavailable}
  <EmptyState
    icon={CircleOff}
    title="This tool is unavailable"
    description="Only a tool that is approved and unchanged, on an enabled connector, has a page."
  >
    {#if isManager}<Button href={connectorPage}>See why on its connector</Button>{/if}
  </EmptyState>
{:else}
  <Loaded {query}>
    {#snippet children(tool)}
      {#if tool.description}<p class="muted"><Untrusted text={tool.description} /></p>{/if}
      <div class="panel padded">
        <Facts>
          <Fact label="Identifier">{@render copyable(tool.resource, 'identifier')}</Fact>
          <Fact label="Name on /mcp">{@render copyable(tool.public_name, 'name')}</Fact>
          <Fact label="Classification">
            {CLASSIFICATIONS[tool.classification].label}
            <Badge {...ACTION_TYPES[tool.action_type]} />
          </Fact>
          <Fact label="Approval">{APPROVAL_MODES[tool.approval].label}</Fact>
          <Fact label="Scope">{SCOPES[tool.scope].label}</Fact>
        </Facts>
      </div>
      {#key tool.resource}<TryTool {tool} />{/key}
      <ToolBoundary {tool} />
    {/snippet}
  </Loaded>
{/if}

<style>
  span {
    display: inline-flex;
    margin-block: -0.5rem;
    vertical-align: middle;
  }
</style>
