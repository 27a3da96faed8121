<!-- @component One line: whether every running process holds the stored configuration. -->
<script lang="ts">
  import { SLOW_POLL_MS } from '#lib/api/live.ts';
  import { read } from '#lib/api/queries.ts';

  const query = read('GET /api/config/status', () => ({ refetchInterval: SLOW_POLL_MS }));
  const status = $derived(query.error ? undefined : query.data);
</script>

<p class="small muted">
  {#if status?.available}
    {const all = $derived(status.processes.length)}
    {const current = $derived(
      status.processes.filter(({ revision }) => revision >= status.revision).length,
    )}
    <a href="/configuration">Revision {status.revision}</a>
    is running on {current} of {all}
    {all === 1 ? 'process' : 'processes'}.
  {:else if query.isPending}
    Reading the gateway status…
  {:else}
    Gateway status unavailable
  {/if}
</p>
