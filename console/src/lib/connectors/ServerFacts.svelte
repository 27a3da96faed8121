<!-- @component What a test of the connection found, besides the tools. -->
<script lang="ts">
  import type { TestedServer } from '#lib/api/types.ts';
  import { TRANSPORTS } from '#lib/labels.ts';
  import Fact from '#lib/ui/Fact.svelte';
  import Facts from '#lib/ui/Facts.svelte';
  import Untrusted from '#lib/ui/Untrusted.svelte';
  import { isObject, textOrNothing } from '../../../../core/json/value.ts';
  import Instructions from './Instructions.svelte';

  const { found, isLocal }: { found: TestedServer; isLocal?: boolean } = $props();
  const nameOf = (item: unknown) =>
    (isObject(item) && textOrNothing(item.name ?? item.uri)) || 'unnamed';
</script>

{#snippet listed(label: string, items: unknown[])}
  <Fact {label}>
    {#if items.length === 0}
      None
    {:else}
      <details>
        <summary>{items.length} listed</summary>
        <p class="muted"><Untrusted text={items.map(nameOf).join(', ')} /></p>
      </details>
    {/if}
  </Fact>
{/snippet}

<Facts>
  <Fact label="Server"><Untrusted text="{found.server.name} {found.server.version}" /></Fact>
  <Fact label="Protocol">
    <Untrusted text={found.protocol} /> over {isLocal ? 'stdio' : TRANSPORTS[found.transport].label}
  </Fact>
  <Fact label="Capabilities">
    <Untrusted text={Object.keys(found.capabilities).join(', ') || 'None'} />
  </Fact>
  {@render listed('Resources', found.resources)}
  {@render listed('Templates', found.resource_templates)}
  {@render listed('Prompts', found.prompts)}
  <Instructions text={found.instructions} />
</Facts>
