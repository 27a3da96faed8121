<script lang="ts">
  import NameLinks from '#lib/access/NameLinks.svelte';
  import type { Connector } from '#lib/api/types.ts';
  import { SCOPES, TRANSPORTS } from '#lib/labels.ts';
  import WorkflowLink from '#lib/observe/WorkflowLink.svelte';
  import Fact from '#lib/ui/Fact.svelte';
  import Facts from '#lib/ui/Facts.svelte';
  import Time from '#lib/ui/Time.svelte';
  import Untrusted from '#lib/ui/Untrusted.svelte';
  import Instructions from './Instructions.svelte';
  import PackageFacts from './PackageFacts.svelte';
  import ServerRequests from './ServerRequests.svelte';

  const AUTH_MODES = { none: 'None', token: 'Token', headers: 'Headers', oauth: 'OAuth' };

  const { connector }: { connector: Connector } = $props();
</script>

<div class="panel padded">
  <Facts>
    {#if connector.stdio}
      <PackageFacts stdio={connector.stdio} />
    {:else}
      <Fact label="Address"><code><Untrusted text={connector.url} /></code></Fact>
      <Fact label="Authentication">{AUTH_MODES[connector.auth]}</Fact>
    {/if}
    {#if connector.server}
      <Fact label="Server">
        <Untrusted text="{connector.server.name} {connector.server.version}" />
        <span class="muted">
          · MCP {connector.protocol} over {connector.stdio
            ? 'stdio'
            : TRANSPORTS[connector.negotiated_transport ?? connector.transport].label}
        </span>
      </Fact>
    {/if}
    {#if connector.token}<Fact label="Token">
        <code><Untrusted text={connector.token} /></code>
      </Fact>{/if}
    {#if connector.headers.length > 0}
      <Fact label="Headers">
        {#each connector.headers as { name, value } (name)}<p>
            <code>{name}: {value}</code>
          </p>{/each}
      </Fact>
    {/if}
    <Fact label="Scope">
      {SCOPES[connector.scope].label}
      {#if connector.team}<a href="/teams/{connector.team}">{connector.team}</a>{/if}
    </Fact>
    <Fact label="Time-out">{connector.timeout_s} s</Fact>
    <ServerRequests {connector} />
    {#if connector.checked_at}
      <Fact label="Checked">
        <Time at={connector.checked_at} />
        {#if connector.error && connector.discovered_at}<span class="muted">
            · last answered <Time at={connector.discovered_at} />
          </span>{/if}
      </Fact>
    {/if}
    <Fact label="Used by">
      {#if connector.used_by.length > 0}
        <NameLinks names={connector.used_by} under="/agents" />
      {:else if connector.scope === 'personal'}
        No agent yet. Only its owner’s personal <a href="/agents">agents</a> can.
      {:else}
        No agent yet. Add it to the allowance of a <a href="/teams">team</a>.
      {/if}
    </Fact>
    <WorkflowLink kind="connector" id={connector.name} />
    <Instructions text={connector.instructions.approved} />
  </Facts>
</div>
