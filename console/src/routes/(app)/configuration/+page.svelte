<script lang="ts">
  import { SLOW_POLL_MS } from '#lib/api/live.ts';
  import { read } from '#lib/api/queries.ts';
  import AppliedFile from '#lib/config/AppliedFile.svelte';
  import Export from '#lib/config/Export.svelte';
  import Processes from '#lib/config/Processes.svelte';
  import EmptyState from '#lib/ui/EmptyState.svelte';
  import Loaded from '#lib/ui/Loaded.svelte';
  import PageHeader from '#lib/ui/PageHeader.svelte';

  const query = read('GET /api/config/status', () => ({ refetchInterval: SLOW_POLL_MS }));
</script>

<PageHeader
  title="Configuration"
  description="Every change, from a file or from the console, makes a new revision."
/>
<Loaded {query}>
  {#snippet children(status)}
    {#if status.available}
      <AppliedFile {status} />
      <Processes {status} />
      <Export />
    {:else}
      <EmptyState title={status.message} description="Only people who manage settings see it." />
    {/if}
  {/snippet}
</Loaded>
