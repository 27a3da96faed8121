<script lang="ts">
  import { cost } from '#lib/format.ts';
  import Table from '#lib/ui/Table.svelte';
  import Time from '#lib/ui/Time.svelte';
  import type { Standing } from './limits.ts';
  import Meter from './Meter.svelte';

  interface Props {
    kind: 'Team' | 'Agent';
    rows: { id: string; name: string; href?: string; note?: string; standing: Standing }[];
  }

  const { kind, rows }: Props = $props();
  // A ranking can shift between two pages, and so hold the same row twice.
  const distinct = $derived(new Map(rows.map((row) => [row.id, row])));
</script>

<Table label="Spend by {kind.toLowerCase()}">
  {#snippet head()}
    <th>{kind}</th>
    <th class="spend">Spend</th>
    <th class="wide-only figure">Today</th>
    <th class="wide-only figure">This month</th>
    <th class="wide-only figure">Cap resets</th>
  {/snippet}
  {#each distinct.values() as { id, name, href, note, standing } (id)}
    <tr>
      <td>
        {#if href}<a class="row-link" {href}>{name}</a>{:else}{name}{/if}
        {#if note}<p class="small muted">{note}</p>{/if}
      </td>
      <td><Meter {standing} of={name} /></td>
      <td class="wide-only">{cost(standing.day_micros)}</td>
      <td class="wide-only">{cost(standing.month_micros)}</td>
      <td class="wide-only muted">
        {#if standing.spend_cap}<Time at={standing.resets_at} />{:else}–{/if}
      </td>
    </tr>
  {/each}
</Table>

<style>
  /* Fixed, so that the tables of teams and of agents line up. */
  .spend {
    width: 55%;
  }
  @media (width >= 48rem) {
    .spend {
      width: 36%;
    }
    .figure {
      width: 12%;
    }
  }
</style>
