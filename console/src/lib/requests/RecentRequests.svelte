<script lang="ts">
  import { SLOW_POLL_MS } from '#lib/api/live.ts';
  import { read } from '#lib/api/queries.ts';
  import Button from '#lib/ui/Button.svelte';
  import Section from '#lib/ui/Section.svelte';
  import RequestTable from './RequestTable.svelte';

  const { agent }: { agent?: string } = $props();
  const requests = read('GET /api/requests', () => ({
    query: { agent, limit: 8 },
    refetchInterval: SLOW_POLL_MS,
  }));
</script>

{#if requests.data?.items.length}
  <Section title="Recent requests">
    {#snippet actions()}<Button
        variant="ghost"
        href={agent ? `/requests?agent=${agent}` : '/requests'}
      >
        See all
      </Button>{/snippet}
    <RequestTable requests={requests.data.items} />
  </Section>
{/if}
