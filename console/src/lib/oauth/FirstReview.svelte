<script lang="ts">
  import { untrack } from 'svelte';
  import { Action } from '#lib/api/action.svelte.ts';
  import { api } from '#lib/api/client.ts';
  import { read } from '#lib/api/queries.ts';
  import { approvedTools, type Tick, ticksFor } from '#lib/tools/ticks.ts';
  import ToolTicks from '#lib/tools/ToolTicks.svelte';
  import Button from '#lib/ui/Button.svelte';
  import Loaded from '#lib/ui/Loaded.svelte';
  import Notice from '#lib/ui/Notice.svelte';
  import Section from '#lib/ui/Section.svelte';
  import { toast } from '#lib/ui/toasts.svelte.ts';

  const { name }: { name: string } = $props();
  const query = read('GET /api/connectors/{name}/review', () => ({ params: { name } }));
  let ticks = $state.raw<Tick[]>([]);
  const count = $derived(ticks.filter(({ ticked }) => ticked).length);

  // Choices outlast a reload of the list, but not a change of their tool.
  $effect.pre(() => {
    const earlier = untrack(() => (ticks.length > 0 ? ticks : undefined));
    if (query.data) ticks = ticksFor(query.data.tools, earlier);
  });

  const approve = new Action(async () => {
    const body = { tools: approvedTools(ticks) };
    await api('POST /api/connectors/{name}/review', { params: { name }, body });
    toast('Approved the ticked tools.');
  });
</script>

<Section
  title="Choose its tools"
  description="Agents get only the tools that you approve, as they are defined now."
>
  <Loaded {query}>
    <ToolTicks bind:ticks />
    {#if approve.error}<Notice tone="danger">{approve.error.message}</Notice>{/if}
    <div class="row">
      <Button
        variant="primary"
        disabled={count === 0}
        busy={approve.pending}
        onclick={() => approve.run()}
      >
        Approve {count}
        {count === 1 ? 'tool' : 'tools'}
      </Button>
    </div>
  </Loaded>
</Section>
