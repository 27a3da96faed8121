<!-- @component Follows a try that waits for approval, until it has ended. -->
<script lang="ts">
  import { read } from '#lib/api/queries.ts';
  import { QUICK_POLL_MS } from '#lib/requests/polling.ts';
  import Loaded from '#lib/ui/Loaded.svelte';
  import Outcome from './Outcome.svelte';

  const { params }: { params: { name: string; approval_id: string } } = $props();
  let hasEnded = $state(false);
  const query = read('GET /api/agents/{name}/tries/{approval_id}', () => ({
    params,
    refetchInterval: hasEnded ? undefined : QUICK_POLL_MS,
  }));
  $effect(() => {
    hasEnded = query.data !== undefined && query.data.outcome !== 'pending';
  });
</script>

<Loaded {query}>
  {#snippet children(tried)}<Outcome {tried} />{/snippet}
</Loaded>
