<!-- @component A measure over time. Its figure is the period's, or that of the step under the pointer. -->
<script lang="ts">
  import { goto } from '$app/navigation';
  import { MediaQuery } from 'svelte/reactivity';
  import { type Measure, type Overview, shown, stepName } from './figures.ts';
  import { overviewWith } from './links.ts';
  import { plot } from './plot.ts';

  const { measure, overview }: { measure: Measure; overview: Overview } = $props();
  const dark = new MediaQuery('prefers-color-scheme: dark');
  let pointed = $state<number>();
  const point = $derived(pointed === undefined ? undefined : overview.points[pointed]);
  const figures = $derived(point ?? overview.total);
  const [main] = $derived(measure.series);
  const peak = $derived(
    overview.points.toSorted((a, b) => (main.of(b) ?? 0) - (main.of(a) ?? 0))[0],
  );
  const hasPlot = $derived(peak && main.of(peak));
  const listed = $derived(hasPlot ? measure.series : [main]);

  function draw(box: HTMLElement) {
    // Its colours are read once, so it is drawn again when they change.
    void dark.current;
    return plot(box, measure, overview, {
      onPoint: (index) => (pointed = index),
      onRange: (since, until) =>
        void goto(
          overviewWith({ period: null, since: since.toISOString(), until: until.toISOString() }),
          { reset: false },
        ),
    });
  }
</script>

<figure class="panel padded stack tight">
  <figcaption>
    <span class="row spread small muted">
      <span>{measure.label}</span>
      {#if point}<span>{stepName(point.at, overview.step_s)}</span>{/if}
    </span>
    <span class="row values">
      {#each listed as series, index (series.label)}
        <span data-tone={series.tone}>
          <strong class={{ main: index === 0 }}>{shown(measure, figures, series)}</strong>
          {#if listed.length > 1}
            <span class={['key small muted', { dashed: index > 0 }]}>{series.label}</span>
          {/if}
        </span>
      {/each}
    </span>
  </figcaption>
  {#if peak && hasPlot}
    <div
      class="plot"
      role="img"
      aria-label="{measure.label} over time, highest on {stepName(
        peak.at,
        overview.step_s,
      )} with {shown(measure, peak)}"
      {@attach draw}
    ></div>
  {:else}
    <p class="plot none small muted">None in this period</p>
  {/if}
</figure>

<style>
  figure {
    /* Charts side by side stay level, though one's figures take two lines. */
    align-content: space-between;
  }
  .values {
    --gap: 0 0.75rem;
    align-items: baseline;
    font-variant-numeric: tabular-nums;
  }
  strong {
    font-weight: 500;
  }
  .main {
    font-size: 1.375rem;
    font-weight: 600;
  }
  .key::after {
    content: '';
    display: inline-block;
    width: 0.875rem;
    margin-left: 0.25rem;
    border-top: 2px solid var(--tone);
    vertical-align: middle;
  }
  .dashed::after {
    border-top-style: dashed;
  }
  .plot {
    height: 150px;
    overflow: hidden;
  }
  .none {
    display: grid;
    place-content: center;
    border-radius: var(--radius);
    background: var(--sunken);
  }
  .plot :global(.u-select) {
    background: color-mix(in srgb, var(--accent) 18%, transparent);
  }
  @media (width < 48rem) {
    .none {
      height: 2.5rem;
    }
  }
</style>
