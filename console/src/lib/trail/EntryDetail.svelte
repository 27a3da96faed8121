<script lang="ts">
  import { read } from '#lib/api/queries.ts';
  import { exactTime } from '#lib/format.ts';
  import Loaded from '#lib/ui/Loaded.svelte';
  import LongList from '#lib/ui/LongList.svelte';
  import Untrusted from '#lib/ui/Untrusted.svelte';
  import ChangeDiff from './ChangeDiff.svelte';
  import { type Entry, OUTCOMES } from './words.ts';

  const { entry }: { entry: Entry } = $props();
  const query = read('GET /api/trail/{id}', () => ({
    params: { id: entry.id },
    enabled: entry.change_count > 0,
  }));
</script>

<div class="stack tight">
  <p class="small muted">
    {exactTime(entry.at)} · <Untrusted text={entry.actor.name} />
    {#if entry.actor.address}· from {entry.actor.address}{/if} ·
    <code>{entry.action}</code>
    {#if entry.target}· <Untrusted text={entry.target} />{/if}
  </p>
  {#if OUTCOMES[entry.outcome].hint}<p class="small">{OUTCOMES[entry.outcome].hint}</p>{/if}
  {#if entry.change_count > 0}
    <Loaded {query}>
      {#snippet children({ changes })}
        <LongList label="Changes" items={changes} key={({ kind, id }) => `${kind}/${id}`}>
          {#snippet children(change)}<ChangeDiff {change} />{/snippet}
        </LongList>
      {/snippet}
    </Loaded>
  {/if}
</div>

<style>
  div {
    padding: 0.375rem 1rem 0.875rem 2.25rem;
    overflow-wrap: anywhere;
  }
  @media (width < 48rem) {
    div {
      padding-inline: 0.75rem;
    }
  }
</style>
