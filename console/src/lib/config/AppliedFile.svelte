<script lang="ts">
  import Fact from '#lib/ui/Fact.svelte';
  import Facts from '#lib/ui/Facts.svelte';
  import Time from '#lib/ui/Time.svelte';
  import Untrusted from '#lib/ui/Untrusted.svelte';
  import type { GatewayStatus } from './status.ts';

  const { status }: { status: GatewayStatus } = $props();
  const { file } = $derived(status);
</script>

<div class="panel padded">
  <Facts>
    <Fact label="Revision">{status.revision}</Fact>
    {#if file}
      <Fact label="File"><code><Untrusted text={file.name} /></code></Fact>
      <Fact label="Applied"><Time at={file.applied_at} />, as revision {file.revision}</Fact>
      <Fact label="SHA-256"><code>{file.sha256}</code></Fact>
    {:else}
      <Fact label="File">
        None yet. Save the export below, then run <code>sluice config:apply FILE</code>.
      </Fact>
    {/if}
    <Fact label="Declarations">
      {status.files_only
        ? 'Only a file can add connectors and approve tools.'
        : 'From a file, or in the console.'}
    </Fact>
  </Facts>
</div>
