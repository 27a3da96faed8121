<!-- @component The first step for someone who does not set Sluice up. -->
<script lang="ts">
  import Bot from '@lucide/svelte/icons/bot';
  import Users from '@lucide/svelte/icons/users';
  import { read } from '#lib/api/queries.ts';
  import { can, signedInPerson } from '#lib/session.ts';
  import Button from '#lib/ui/Button.svelte';
  import EmptyState from '#lib/ui/EmptyState.svelte';

  const agents = read('GET /api/agents', () => ({ query: { limit: 1 } }));
</script>

{#if signedInPerson()?.teams.length === 0 && !can('agents.manage')}
  <EmptyState
    icon={Users}
    title="You are not in a team yet"
    description="A team decides which tools your agents may use. Ask an admin to add you to one."
  />
{:else if agents.data?.total === 0}
  <EmptyState
    icon={Bot}
    title="Make your first agent"
    description="It gets a key for your assistant or editor, and the tools that your team allows."
  >
    <Button variant="primary" href="/add-agent">New agent</Button>
  </EmptyState>
{/if}
