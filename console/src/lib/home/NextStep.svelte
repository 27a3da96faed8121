<!-- @component Leads a newcomer back to the checklist once there are tools, and no agent for them. -->
<script lang="ts">
  import { read, readAll } from '#lib/api/queries.ts';
  import Notice from '#lib/ui/Notice.svelte';
  import { setsUpSluice } from './rights.ts';

  const agents = read('GET /api/agents', () => ({ query: { limit: 1 }, enabled: setsUpSluice() }));
  const isNew = $derived(setsUpSluice() && agents.data?.total === 0);
  const connectors = readAll('GET /api/connectors', () => ({
    query: { per_section: 0 },
    enabled: isNew,
  }));
</script>

{#if isNew && connectors.data?.some(({ eligible_tools }) => eligible_tools.length > 0)}
  <Notice tone="accent" title="Your tools are ready">
    Next, <a href="/">make an agent for your client</a>.
  </Notice>
{/if}
