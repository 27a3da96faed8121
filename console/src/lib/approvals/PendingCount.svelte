<script lang="ts">
  import { SLOW_POLL_MS } from '#lib/api/live.ts';
  import { read } from '#lib/api/queries.ts';
  import Badge from '#lib/ui/Badge.svelte';

  const count = read('GET /api/approvals/count', () => ({ refetchInterval: SLOW_POLL_MS }));
</script>

{#if count.data?.pending}
  <Badge tone="accent">
    {count.data.pending}{count.data.is_more ? '+' : ''}<span class="visually-hidden">
      &nbsp;waiting
    </span>
  </Badge>
{/if}
