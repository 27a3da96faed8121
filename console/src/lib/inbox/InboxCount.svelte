<script lang="ts">
  import { SLOW_POLL_MS } from '#lib/api/live.ts';
  import { read } from '#lib/api/queries.ts';
  import Badge from '#lib/ui/Badge.svelte';

  const inbox = read('GET /api/inbox', () => ({
    query: { limit: 1 },
    refetchInterval: 3 * SLOW_POLL_MS,
  }));
</script>

{#if inbox.data?.total}
  <Badge tone="warning">
    {inbox.data.total}<span class="visually-hidden">&nbsp;to review</span>
  </Badge>
{/if}
