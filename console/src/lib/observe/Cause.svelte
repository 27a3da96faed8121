<!-- @component One way in which calls went wrong, with the reason in the latest of their records. -->
<script lang="ts">
  import { read } from '#lib/api/queries.ts';
  import { count } from '#lib/format.ts';
  import { codeLabel, connectorOf } from '#lib/requests/codes.ts';
  import { scopeInAddress } from '#lib/requests/filters.ts';
  import { managesSettings } from '#lib/session.ts';
  import Badge from '#lib/ui/Badge.svelte';
  import Untrusted from '#lib/ui/Untrusted.svelte';
  import { nameOf, type Overview } from './figures.ts';
  import { filterFor, requestsOf } from './links.ts';

  const { cause, overview }: { cause: Overview['causes'][number]; overview: Overview } = $props();
  const filter = $derived({
    ...filterFor('connector', cause.source),
    outcome: cause.outcome,
    error_code: cause.error_code ?? '',
  });
  const latest = read('GET /api/requests', () => ({
    query: {
      ...scopeInAddress(),
      ...filter,
      since: overview.since,
      until: overview.until,
      limit: 1,
    },
    enabled: cause.kind === 'error',
  }));
  const connector = $derived(connectorOf(`connector:${cause.source}`));
  const reason = $derived(latest.data?.items[0]?.reason);
</script>

<li class="stack tight">
  <div class="row spread">
    <span class="row">
      <strong>
        {#if cause.kind === 'error' && connector && managesSettings()}
          <a href="/connectors/{connector}">{connector}</a>
        {:else}<Untrusted text={nameOf(cause.source)} />{/if}
      </strong>
      <Badge tone={cause.kind === 'error' ? 'danger' : 'warning'}>
        {codeLabel(cause.error_code ?? cause.outcome)}
      </Badge>
    </span>
    <a href={requestsOf(overview, filter)}>{count(cause.calls, 'request')}</a>
  </div>
  {#if reason}<p class="small muted">Latest: <Untrusted text={reason} /></p>{/if}
</li>

<style>
  li {
    padding: 0.625rem 0.875rem;
  }
  strong {
    font-weight: 500;
    overflow-wrap: anywhere;
  }
</style>
