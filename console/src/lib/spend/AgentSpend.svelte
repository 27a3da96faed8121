<script lang="ts">
  import { SLOW_POLL_MS } from '#lib/api/live.ts';
  import { read } from '#lib/api/queries.ts';
  import type { Agent } from '#lib/api/types.ts';
  import { canOver } from '#lib/session.ts';
  import Loaded from '#lib/ui/Loaded.svelte';
  import Section from '#lib/ui/Section.svelte';
  import StandingPanel from './StandingPanel.svelte';

  const { agent }: { agent: Agent } = $props();
  const own = read('GET /api/spend/agents/{name}', () => ({
    params: { name: agent.name },
    refetchInterval: SLOW_POLL_MS,
  }));
  const readsTeam = $derived(canOver('requests.read', { team: agent.team }));
  const team = read('GET /api/spend/teams/{id}', () => ({
    params: { id: agent.team },
    enabled: readsTeam,
    refetchInterval: SLOW_POLL_MS,
  }));
</script>

<Section title="Spend" description="A call must fit its own cap and its team’s.">
  <div class="columns">
    <Loaded query={own}>
      {#snippet children(standing)}<StandingPanel {standing} of="This agent" />{/snippet}
    </Loaded>
    {#if readsTeam}<Loaded query={team}>
        {#snippet children(standing)}<StandingPanel {standing} of="Its team" />{/snippet}
      </Loaded>{/if}
  </div>
</Section>

<style>
  .columns {
    align-items: stretch;
  }
</style>
