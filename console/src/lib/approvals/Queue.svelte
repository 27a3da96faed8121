<script lang="ts">
  import ShieldCheck from '@lucide/svelte/icons/shield-check';
  import { SLOW_POLL_MS } from '#lib/api/live.ts';
  import { read, readPages } from '#lib/api/queries.ts';
  import EmptyState from '#lib/ui/EmptyState.svelte';
  import Loaded from '#lib/ui/Loaded.svelte';
  import LoadMore from '#lib/ui/LoadMore.svelte';
  import ApprovalCard from './ApprovalCard.svelte';
  import QueueItem from './QueueItem.svelte';
  import { shortcuts } from './shortcuts.ts';

  const query = readPages('GET /api/approvals', () => ({
    query: { status: 'pending', limit: 50 },
    refetchInterval: SLOW_POLL_MS,
  }));
  let decidedHere = $state.raw<string[]>([]);
  const pending = $derived(query.data?.items.filter(({ id }) => !decidedHere.includes(id)) ?? []);

  // Only this person moves the selection. A request that someone else decides stays on show.
  let selected = $state<string>();
  $effect(() => {
    if (query.isFetchedAfterMount) selected ??= pending[0]?.id;
  });

  // The top of a request says who asks for what, so nobody may land below it.
  $effect(() => {
    if (selected) scrollTo({ top: 0 });
  });

  // Read ahead, so that the next request is there the moment that this one is decided.
  const next = $derived(pending[pending.findIndex(({ id }) => id === selected) + 1]);
  read('GET /api/approvals/{id}', () => ({
    params: { id: next?.id ?? '' },
    enabled: next !== undefined && next.arguments !== null,
  }));

  function neighbour(step: 1 | -1): string | undefined {
    const index = pending.findIndex(({ id }) => id === selected);
    return pending[index < 0 ? 0 : index + step]?.id;
  }

  function ondecided(id: string, stillWaits: boolean) {
    if (selected === id) selected = neighbour(1) ?? (stillWaits ? id : neighbour(-1));
    if (!stillWaits) decidedHere = [...decidedHere, id];
  }

  const onkeydown = shortcuts({
    j: () => (selected = neighbour(1) ?? selected),
    k: () => (selected = neighbour(-1) ?? selected),
  });
</script>

<svelte:window {onkeydown} />

<Loaded {query}>
  {#if selected}
    <div class="queue">
      <div class="stack">
        {#key selected}<ApprovalCard id={selected} {ondecided} />{/key}
        <p class="small muted wide-only">
          <kbd>A</kbd> approve · <kbd>D</kbd> deny · <kbd>N</kbd> note · <kbd>J</kbd> next ·
          <kbd>K</kbd> previous
        </p>
      </div>
      <div class="stack list">
        <ul class="panel divided" aria-label="Waiting for a decision">
          {#each pending as approval (approval.id)}
            <li>
              <QueueItem
                {approval}
                isSelected={approval.id === selected}
                onselect={() => (selected = approval.id)}
              />
            </li>
          {:else}
            <li class="padded muted">Nothing else is waiting.</li>
          {/each}
        </ul>
        <LoadMore {query} />
      </div>
    </div>
  {:else if pending.length === 0}
    <EmptyState
      icon={ShieldCheck}
      title="Nothing is waiting"
      description="When an agent calls a tool that needs a person’s consent, the call appears here at once."
    />
  {/if}
</Loaded>

<style>
  .queue {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    align-items: start;
    gap: 1rem;
  }
  ul {
    max-height: calc(100dvh - 14rem);
    min-height: 3rem;
    overflow-y: auto;
  }

  @media (width >= 68rem) {
    .queue {
      grid-template-columns: 19rem minmax(0, 1fr);
    }
    .list {
      position: sticky;
      top: 1rem;
      order: -1;
    }
  }
</style>
