<!-- @component The `Fact`s of a local server. -->
<script lang="ts">
  import type { Connector } from '#lib/api/types.ts';
  import { idleLabel } from '#lib/sandbox/words.ts';
  import Fact from '#lib/ui/Fact.svelte';
  import Untrusted from '#lib/ui/Untrusted.svelte';

  const { stdio }: { stdio: NonNullable<Connector['stdio']> } = $props();
</script>

{#if stdio.runner === 'image'}
  <Fact label="Image"><code>{stdio.package}</code></Fact>
{:else}
  <Fact label="Package"><code>{stdio.runner} {stdio.package}</code></Fact>
{/if}
{#if stdio.entry}<Fact label="Entry"><code>{stdio.entry}</code></Fact>{/if}
{#if stdio.args.length > 0}
  <Fact label="Arguments"><code><Untrusted text={stdio.args.join(' ')} /></code></Fact>
{/if}
{#if stdio.env.length > 0}
  <Fact label="Variables">
    {#each stdio.env as { name, value } (name)}
      <p><code><Untrusted text="{name}={value}" /></code></p>
    {/each}
  </Fact>
{/if}
<Fact label="Allowed hosts"><Untrusted text={stdio.egress.join(', ') || 'None'} /></Fact>
<Fact label="When idle">{idleLabel(stdio.idle_stop_s)}</Fact>
