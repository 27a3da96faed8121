<script lang="ts">
  import { read } from '#lib/api/queries.ts';
  import CodeBlock from '#lib/ui/CodeBlock.svelte';
  import Loaded from '#lib/ui/Loaded.svelte';
  import Notice from '#lib/ui/Notice.svelte';
  import Section from '#lib/ui/Section.svelte';
  import Segments from '#lib/ui/Segments.svelte';
  import { CLIENTS } from './client-configs.ts';

  const PLACEHOLDER = 'AGENT_KEY';

  /** `key` is known only just after it was made. */
  const { name, key }: { name: string; key?: string } = $props();
  const instance = read('GET /api/instance');
  const tools = read('GET /api/agents/{name}/tools', () => ({ params: { name } }));
  const connectors = $derived([...new Set(tools.data?.items.map(({ connector }) => connector))]);
  let client = $state<keyof typeof CLIENTS>('claude');
</script>

{#if key}
  <div class="stack tight">
    <Notice tone="warning" title="Copy the key now">
      Sluice keeps only its hash, and cannot show it again.
    </Notice>
    <CodeBlock label="key" text={key} />
  </div>
{/if}
<Section
  title="Connect a client"
  description={key
    ? undefined
    : `Put the agent’s key in place of ${PLACEHOLDER}. If it is lost, replace it.`}
>
  <Loaded query={instance}>
    {#snippet children({ public_url })}
      <Segments label="Client" labels={CLIENTS} bind:value={client} />
      <CodeBlock
        label="config"
        text={CLIENTS[client].text(`${public_url}/mcp`, key ?? PLACEHOLDER)}
      />
      <p class="small muted">{CLIENTS[client].where}</p>
      {#if connectors.length > 0}
        <details>
          <summary>Bridge addresses</summary>
          <div class="stack tight">
            <p class="small muted">
              Each serves one connector under its own tool names, with the same key.
            </p>
            {#each connectors as connector (connector)}
              <CodeBlock
                label="bridge address of {connector}"
                text="{public_url}/internal/mcp-proxy/{connector}"
              />
            {/each}
          </div>
        </details>
      {/if}
    {/snippet}
  </Loaded>
</Section>
