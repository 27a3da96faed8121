<script lang="ts">
  import { read } from '#lib/api/queries.ts';
  import { OUTCOMES } from '#lib/labels.ts';
  import NextSteps from '#lib/requests/NextSteps.svelte';
  import RequestContent from '#lib/requests/RequestContent.svelte';
  import RequestFacts from '#lib/requests/RequestFacts.svelte';
  import Loaded from '#lib/ui/Loaded.svelte';
  import Notice from '#lib/ui/Notice.svelte';
  import PageHeader from '#lib/ui/PageHeader.svelte';
  import type { PageProps } from './$types';

  const { params }: PageProps = $props();
  const query = read('GET /api/requests/{id}', () => ({ params }));
</script>

<PageHeader title="Request" back={{ label: 'Requests', href: '/requests' }}>
  {#if query.data}<NextSteps request={query.data} />{/if}
</PageHeader>
<Loaded {query}>
  {#snippet children(request)}
    {const outcome = $derived(OUTCOMES[request.outcome])}
    <Notice tone={outcome.tone} title={outcome.label}>{outcome.hint}</Notice>
    <div class="panel padded"><RequestFacts {request} /></div>
    <RequestContent {request} />
  {/snippet}
</Loaded>
