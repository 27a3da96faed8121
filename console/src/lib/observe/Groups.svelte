<script lang="ts">
  import ArrowDown from '@lucide/svelte/icons/arrow-down';
  import { setAddressValue } from '#lib/address.ts';
  import Table from '#lib/ui/Table.svelte';
  import Untrusted from '#lib/ui/Untrusted.svelte';
  import {
    type Dimension,
    DIMENSIONS,
    MEASURES,
    nameOf,
    type Order,
    ORDERS,
    type Overview,
    shown,
  } from './figures.ts';
  import { filterFor, overviewWith, requestsOf } from './links.ts';
  import Trend from './Trend.svelte';

  /** What one asks next about a connector, a tool, a team or an agent. */
  const CLOSER: Record<Dimension, Dimension> = {
    connector: 'resource',
    resource: 'agent',
    team: 'agent',
    agent: 'resource',
  };

  const { overview, order }: { overview: Overview; order: Order } = $props();
  const by = $derived(overview.by);
  const width = (key: Order) => ({ 'wide-only': key !== 'calls' && key !== 'errors' });
</script>

<Table label="By {DIMENSIONS[by].label.toLowerCase()}">
  {#snippet head()}
    <th>{DIMENSIONS[by].label}</th>
    <th class="wide-only">Trend</th>
    {#each ORDERS as key (key)}
      {const { label, series } = $derived(MEASURES[key])}
      <th class={width(key)} aria-sort={key === order ? 'descending' : undefined}>
        <button type="button" onclick={() => setAddressValue('order', key)}>
          {series.length > 1 ? `${label}, ${series[0].label}` : label}
          {#if key === order}<ArrowDown />{/if}
        </button>
      </th>
    {/each}
  {/snippet}
  {#each overview.groups as group (group.name)}
    {const filter = $derived(filterFor(by, group.name))}
    {const isNamed = $derived(group.name !== '' && group.name !== '*')}
    <tr>
      <td>
        {#if isNamed}
          <a class="row-link" href={overviewWith({ ...filter, by: CLOSER[by] })}>
            <Untrusted text={nameOf(group.name)} />
          </a>
        {:else}<span class="muted">{nameOf(group.name)}</span>{/if}
      </td>
      <td class="wide-only"><Trend {...group.trend} /></td>
      {#each ORDERS as key (key)}
        {const text = $derived(shown(MEASURES[key], group))}
        <td class={[width(key), { muted: !MEASURES[key].series[0].of(group) }]}>
          {#if key === 'calls' && isNamed}
            <a class="above" href={requestsOf(overview, filter)} aria-label="{text} requests">
              {text}
            </a>
          {:else if key === 'errors' && group.errors > 0}
            <span class="errors">{text}</span>
            <span class="small muted">{Math.ceil((100 * group.errors) / group.calls)}%</span>
          {:else}{text}{/if}
        </td>
      {/each}
    </tr>
  {/each}
</Table>
{#if overview.group_count > overview.groups.length}
  <p class="small muted">
    The first {overview.groups.length} of {overview.group_count.toLocaleString('en')}. Filter, or
    sort by another column, to see others.
  </p>
{/if}

<style>
  button {
    display: flex;
    align-items: center;
    gap: 0.125rem;
    min-height: 1.5rem;
    padding: 0;
    border: 0;
    background: none;
    color: inherit;
    font: inherit;
  }
  td + td {
    font-variant-numeric: tabular-nums;
  }
  .above {
    position: relative;
    z-index: 1;
    display: inline-block;
    min-width: 1.5rem;
    padding-block: 0.125rem;
  }
  .errors {
    color: var(--danger);
    font-weight: 500;
  }
</style>
