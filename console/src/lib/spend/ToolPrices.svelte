<script lang="ts">
  import { readPages } from '#lib/api/queries.ts';
  import { cost, count } from '#lib/format.ts';
  import EmptyState from '#lib/ui/EmptyState.svelte';
  import Loaded from '#lib/ui/Loaded.svelte';
  import LoadMore from '#lib/ui/LoadMore.svelte';
  import Notice from '#lib/ui/Notice.svelte';
  import Section from '#lib/ui/Section.svelte';
  import Table from '#lib/ui/Table.svelte';
  import Untrusted from '#lib/ui/Untrusted.svelte';
  import { rate } from './limits.ts';

  const { search, unpriced }: { search: string; unpriced: number } = $props();
  const query = readPages('GET /api/spend/tools', () => ({
    query: { search, limit: 25 },
    keepsLast: true,
  }));
</script>

<Section
  title="Tool prices and limits"
  description="They come from the organization’s file. A tool’s limit counts each agent separately."
>
  <Loaded {query}>
    {#snippet children({ items })}
      {#if items.length > 0}
        <Table label="Tool prices and limits">
          {#snippet head()}<th>Tool</th><th>Price of a call</th><th class="wide-only">
              Rate limit
            </th>{/snippet}
          {#each items as { resource, cost_per_call_micros: price, rate_limit: limit } (resource)}
            <tr>
              <td class="name">
                <Untrusted text={resource.replace(/^tool:/, '')} />
                {#if limit}<p class="narrow-only small muted">{rate(limit)}</p>{/if}
              </td>
              <td>{price === null ? 'No price' : cost(price)}</td>
              <td class="wide-only">{limit ? rate(limit) : '–'}</td>
            </tr>
          {/each}
        </Table>
        <LoadMore {query} />
      {:else if search || query.isPlaceholderData}
        <p class="panel padded muted">No tool matches.</p>
      {:else}
        <EmptyState
          title="No tool has a price yet"
          description="Give a tool costPerCallMicros in the organization’s file, and its calls are counted here."
        />
      {/if}
    {/snippet}
  </Loaded>
  {#if unpriced > 0}
    <Notice>
      {count(unpriced, 'approved tool')}
      {unpriced === 1 ? 'has' : 'have'} no price. An agent under a cap cannot call such a tool.
    </Notice>
  {/if}
</Section>

<style>
  .name {
    overflow-wrap: anywhere;
  }
</style>
