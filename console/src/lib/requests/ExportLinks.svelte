<script lang="ts">
  import type { Query } from '#lib/api/types.ts';

  const { filters }: { filters: Query<'GET /api/requests.csv'> } = $props();
  const search = $derived(
    new URLSearchParams(Object.entries(filters).filter(([, value]) => value)),
  );
</script>

<span class="small muted">
  Export as <a href="/api/requests.csv?{search}" download>CSV</a> or
  <a href="/api/requests.jsonl?{search}" download>JSON Lines</a>
</span>
