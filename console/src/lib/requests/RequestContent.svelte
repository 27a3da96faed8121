<script lang="ts">
  import { read } from '#lib/api/queries.ts';
  import type { CallRecord } from '#lib/api/types.ts';
  import { canOver } from '#lib/session.ts';
  import Loaded from '#lib/ui/Loaded.svelte';
  import Section from '#lib/ui/Section.svelte';
  import ContentPart from './ContentPart.svelte';

  const { request }: { request: CallRecord } = $props();
  const { id, captured, outcome } = $derived(request);
  const isReadable = $derived(captured && canOver('requests.content.read', request));
  const query = read('GET /api/requests/{id}/content', () => ({
    params: { id },
    enabled: isReadable,
  }));
</script>

<Section
  title="Content"
  description={isReadable ? 'As it was after masking and redaction.' : undefined}
>
  {#if isReadable}
    <Loaded {query}>
      {#snippet children(content)}
        <ContentPart title="Arguments" value={content.arguments} request={id} />
        {#if content.error}
          <ContentPart title="Error" value={content.error} request={id} />
        {:else}
          <ContentPart title="Result" value={content.result} request={id} />
        {/if}
      {/snippet}
    </Loaded>
  {:else if captured}
    <p class="muted">
      It was kept. To see it you need the permission <code>requests.content.read</code>.
    </p>
  {:else if request.resource.startsWith('model:')}
    <p class="muted">A model round’s messages are never captured.</p>
  {:else if outcome === 'rejected' || outcome === 'pending'}
    <p class="muted">None is kept until a call has been sent and has ended.</p>
  {:else}
    <p class="muted">None was kept. Arguments and results are kept only while capture is on.</p>
  {/if}
</Section>
