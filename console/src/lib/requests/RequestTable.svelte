<script lang="ts">
  import type { CallRecord } from '#lib/api/types.ts';
  import { duration } from '#lib/format.ts';
  import { OUTCOMES } from '#lib/labels.ts';
  import Badge from '#lib/ui/Badge.svelte';
  import Table from '#lib/ui/Table.svelte';
  import Time from '#lib/ui/Time.svelte';
  import Untrusted from '#lib/ui/Untrusted.svelte';
  import { codeLabel } from './codes.ts';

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
        {#if request.run_id}<p>
            <a class="run small muted" href="/runs/{request.run_id}">
              Run, round {request.round}
            </a>
          </p>{/if}
        <p class="narrow-only small muted">{request.agent} · <Time at={request.at} /></p>
      </td>
      <td class="wide-only wraps">
        {request.agent}
        {#if request.tried_by_name}
          <p class="small muted">tried by <Untrusted text={request.tried_by_name} /></p>
        {/if}
      </td>
      <td>
        <Badge {...OUTCOMES[request.outcome]} />
        {#if request.error_code && request.outcome !== 'pending'}
          <code class="muted wide-only" title={codeLabel(request.error_code)}>
            {request.error_code}
          </code>
        {/if}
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
    padding-block: 0.125rem;
  }
</style>
