<script lang="ts">
  import { read } from '#lib/api/queries.ts';
  import { revealHidden } from '#lib/hidden-characters.ts';
  import { OUTCOMES } from '#lib/labels.ts';
  import Explanation from '#lib/requests/Explanation.svelte';
  import NextSteps from '#lib/requests/NextSteps.svelte';
  import RequestContent from '#lib/requests/RequestContent.svelte';
  import RequestFacts from '#lib/requests/RequestFacts.svelte';
  import Badge from '#lib/ui/Badge.svelte';
  import Loaded from '#lib/ui/Loaded.svelte';
  import PageHeader from '#lib/ui/PageHeader.svelte';
  import type { PageProps } from './$types';

  const { params }: PageProps = $props();
  const query = read('GET /api/requests/{id}', () => ({ params }));
  // An agent chose the name, whether or not there is such a tool.
  const called = $derived(
    revealHidden(query.data?.resource.replace(/^tool:/, '') ?? '')
      .map(({ text }) => text)
      .join(''),
  );
</script>

<PageHeader title={called || 'Request'} back={{ label: 'Requests', href: '/requests' }}>
  {#snippet badges()}
    {#if query.data}<Badge {...OUTCOMES[query.data.outcome]} />{/if}
  {/snippet}
  {#if query.data}<NextSteps request={query.data} />{/if}
</PageHeader>
<Loaded {query}>
  {#snippet children(request)}
    {#if request.error_code}
      {#key request.error_code}<Explanation {request} code={request.error_code} />{/key}
    {/if}
    <div class="panel padded"><RequestFacts {request} /></div>
    <RequestContent {request} />
  {/snippet}
</Loaded>
