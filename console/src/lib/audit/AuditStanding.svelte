<!-- @component How long records are kept, and whether they last verified. -->
<script lang="ts">
  import { read } from '#lib/api/queries.ts';
  import { count } from '#lib/format.ts';
  import { can } from '#lib/session.ts';
  import Notice from '#lib/ui/Notice.svelte';
  import Time from '#lib/ui/Time.svelte';

  const query = read('GET /api/audit', () => ({ enabled: can('requests.read') }));
</script>

{#if query.data}
  {const days = $derived(query.data.retention_days)}
  {const last = $derived(query.data.last_verification)}
  {#if last && last.findings > 0}
    <Notice tone="danger" title="The records show signs of tampering">
      The last verification, <Time at={last.at} />, had {count(last.findings, 'finding')}. Run
      <code>sluice audit:verify</code> to see where.
    </Notice>
  {/if}
  <p class="small muted">
    Records are kept {days === null ? 'for ever' : `for ${count(days, 'day')}`}.
    {#if !last}
      They have not been verified yet: run <code>sluice audit:verify</code>.
    {:else if last.findings === 0}
      Last verified <Time at={last.at} />: {count(last.records, 'record')}, all intact.
    {/if}
  </p>
{/if}
