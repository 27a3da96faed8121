<!-- @component What was spent in the current period, against the cap if there is one. -->
<script lang="ts">
  import { cost } from '#lib/format.ts';
  import Badge from '#lib/ui/Badge.svelte';
  import { PERIODS, type Standing } from './limits.ts';

  const NEARLY_FULL = 0.8;

  const { standing, of }: { standing: Standing; of: string } = $props();
  const { spend_cap: cap, spent_micros: spent } = $derived(standing);
  const share = $derived(cap && spent < cap.micros ? spent / cap.micros : 1);
  const tone = $derived(share === 1 ? 'danger' : share >= NEARLY_FULL ? 'warning' : 'accent');
</script>

{#if cap}
  <div class="stack tight">
    <div class="row spread">
      <span>
        <strong>{cost(spent)}</strong>
        <span class="muted">of {cost(cap.micros)} {PERIODS[cap.per].current}</span>
      </span>
      {#if tone !== 'accent'}<Badge {tone}>{share === 1 ? 'Full' : 'Nearly full'}</Badge>{/if}
    </div>
    <div
      class="track"
      role="meter"
      data-tone={tone}
      aria-label="Spend of {of}"
      aria-valuenow={Math.floor(share * 100)}
      aria-valuetext="{cost(spent)} of {cost(cap.micros)}"
    >
      <div style:width="{share * 100}%"></div>
    </div>
  </div>
{:else}
  <p><strong>{cost(spent)}</strong> <span class="muted">this month, with no cap</span></p>
{/if}

<style>
  span,
  p {
    white-space: normal;
  }
  strong {
    font-weight: 500;
    font-variant-numeric: tabular-nums;
  }
  .track {
    height: 0.375rem;
    overflow: hidden;
    border-radius: var(--radius);
    background: var(--line);
  }
  .track > div {
    height: 100%;
    background: var(--tone);
  }
</style>
