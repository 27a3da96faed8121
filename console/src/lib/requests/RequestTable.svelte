<script lang="ts">
  import type { CallRecord } from '#lib/api/types.ts';
  import { duration } from '#lib/format.ts';
  import { OUTCOMES } from '#lib/labels.ts';
  import Badge from '#lib/ui/Badge.svelte';
  import Table from '#lib/ui/Table.svelte';
  import Time from '#lib/ui/Time.svelte';
  import Untrusted from '#lib/ui/Untrusted.svelte';

  const { requests }: { requests: CallRecord[] } = $props();
</script>

<Table label="Requests">
  {#snippet head()}
    <th>Resource</th><th class="wide-only">Agent</th><th>Outcome</th><th class="wide-only">
      Duration
    </th><th class="wide-only">When</th>
  {/snippet}
  {#each requests as request (request.id)}
    <tr>
      <td>
        <a class="row-link" href="/requests/{request.id}">
          <Untrusted text={request.resource.replace(/^tool:/, '') || request.method} />
        </a>
        {#if request.run_id}<a class="run small" href="/runs/{request.run_id}">
            Run, round {request.round}
          </a>{/if}
        <p class="narrow-only small muted">{request.agent} · <Time at={request.at} /></p>
      </td>
      <td class="wide-only">{request.agent}</td>
      <td>
        <Badge {...OUTCOMES[request.outcome]} />
        <code class="muted wide-only">
          {request.outcome === 'pending' ? '' : request.error_code}
        </code>
      </td>
      <td class="wide-only muted">
        {request.duration_ms === null ? '–' : duration(request.duration_ms)}
      </td>
      <td class="wide-only muted"><Time at={request.at} /></td>
    </tr>
  {/each}
</Table>

<style>
  /* Above the link that covers the row. */
  .run {
    position: relative;
    z-index: 1;
    display: inline-block;
    margin-left: 0.375rem;
    padding-block: 0.125rem;
  }
</style>
