<script lang="ts">
  import { SLOW_POLL_MS } from '#lib/api/live.ts';
  import { read } from '#lib/api/queries.ts';
  import Badge from '#lib/ui/Badge.svelte';

  const pending = read('GET /api/approvals', () => ({
    query: { status: 'pending', limit: 1 },
    refetchInterval: SLOW_POLL_MS,
  }));
</script>

{#if pending.data?.total}
  <Badge tone="accent">
    {pending.data.total}<span class="visually-hidden">&nbsp;waiting</span>
  </Badge>
{/if}
