<script lang="ts">
  import { cost } from '#lib/format.ts';
  import Time from '#lib/ui/Time.svelte';
  import type { Standing } from './limits.ts';
  import Meter from './Meter.svelte';

  const { standing, of }: { standing: Standing; of: string } = $props();
</script>

<div class="panel padded stack tight">
  <h3>{of}</h3>
  <Meter {standing} {of} />
  <p class="small muted">
    {standing.spend_cap?.per === 'day'
      ? `${cost(standing.month_micros)} this month.`
      : `${cost(standing.day_micros)} today.`}
    {#if standing.spend_cap}The cap resets <Time at={standing.resets_at} />.{/if}
  </p>
</div>
