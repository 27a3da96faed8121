<!-- @component A fact that links to the Temporal UI, for admins, if its address is known. -->
<script lang="ts">
  import { read } from '#lib/api/queries.ts';
  import { managesSettings } from '#lib/session.ts';
  import Fact from '#lib/ui/Fact.svelte';

  const { kind, id }: { kind: 'approval' | 'connector'; id: string } = $props();
  const query = read('GET /api/workflow-pages/{kind}/{id}', () => ({
    params: { kind, id },
    enabled: managesSettings(),
  }));
</script>

{#if query.data?.url}
  <Fact label={kind === 'approval' ? 'Workflow' : 'Workflows'}>
    <a href={query.data.url} target="_blank" rel="noreferrer">Open in Temporal</a>
  </Fact>
{/if}
