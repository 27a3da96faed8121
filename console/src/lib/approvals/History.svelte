<script lang="ts">
  import { readPages } from '#lib/api/queries.ts';
  import type { Item } from '#lib/api/types.ts';
  import { APPROVAL_STATUSES } from '#lib/labels.ts';
  import Badge from '#lib/ui/Badge.svelte';
  import EmptyState from '#lib/ui/EmptyState.svelte';
  import Loaded from '#lib/ui/Loaded.svelte';
  import LoadMore from '#lib/ui/LoadMore.svelte';
  import Table from '#lib/ui/Table.svelte';
  import Time from '#lib/ui/Time.svelte';
  import Untrusted from '#lib/ui/Untrusted.svelte';

  const status = Object.keys(APPROVAL_STATUSES)
    .filter((name) => name !== 'pending')
    .join();
  const query = readPages('GET /api/approvals', () => ({ query: { status, limit: 50 } }));

  function decidersOf({ status, approvals, decision }: Item<'GET /api/approvals'>): string {
    if (!decision) return '–';
    return status === 'denied' ? decision.by : approvals.map(({ by }) => by).join(' and ');
  }
</script>

<Loaded {query}>
  {#snippet children({ items })}
    {#if items.length === 0}
      <EmptyState
        title="No decisions yet"
        description="Requests that were approved, denied or left to expire are kept here."
      />
    {:else}
      <Table label="Past requests for approval">
        {#snippet head()}
          <th>Tool</th><th class="wide-only">Agent</th><th>Status</th><th class="wide-only">
            Decided by
          </th><th class="wide-only">Asked</th>
        {/snippet}
        {#each items as approval (approval.id)}
          <tr>
            <td>
              <a class="row-link" href="/approvals/{approval.id}">
                <Untrusted text="{approval.connector}/{approval.tool}" />
              </a>
              <p class="narrow-only small muted">
                {approval.agent} · <Time at={approval.created_at} />
              </p>
            </td>
            <td class="wide-only wraps">{approval.agent}</td>
            <td><Badge {...APPROVAL_STATUSES[approval.status]} /></td>
            <td class="wide-only wraps">{decidersOf(approval)}</td>
            <td class="wide-only muted"><Time at={approval.created_at} /></td>
          </tr>
        {/each}
      </Table>
      <LoadMore {query} />
    {/if}
  {/snippet}
</Loaded>
