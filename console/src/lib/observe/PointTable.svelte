<!-- @component The figures of the charts, for those who cannot see them or point at them. -->
<script lang="ts">
  import Table from '#lib/ui/Table.svelte';
  import { MEASURES, type Overview, shown, stepName } from './figures.ts';
  import { requestsOf } from './links.ts';

  const { overview }: { overview: Overview } = $props();
  let open = $state(false);
  const endOf = (at: string) => new Date(Date.parse(at) + overview.step_s * 1_000).toISOString();
</script>

<details bind:open>
  <summary class="small muted">The charts as a table</summary>
  {#if open}
    <Table label="Figures over time">
      {#snippet head()}
        <th>From</th>
        {#each Object.values(MEASURES) as { label, series } (label)}
          <th>{series.length > 1 ? `${label}, ${series[0].label}` : label}</th>
        {/each}
      {/snippet}
      {#each overview.points.filter(({ calls }) => calls > 0).toReversed() as point (point.at)}
        <tr>
          <td>
            <a
              class="row-link"
              href={requestsOf(overview, { since: point.at, until: endOf(point.at) })}
            >
              {stepName(point.at, overview.step_s)}
            </a>
          </td>
          {#each Object.values(MEASURES) as measure (measure.label)}
            <td>{shown(measure, point)}</td>
          {/each}
        </tr>
      {/each}
    </Table>
  {/if}
</details>

<style>
  details[open] summary {
    margin-bottom: 0.5rem;
  }
</style>
