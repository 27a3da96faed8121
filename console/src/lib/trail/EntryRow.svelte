<script lang="ts">
  import ChevronRight from '@lucide/svelte/icons/chevron-right';
  import Badge from '#lib/ui/Badge.svelte';
  import Time from '#lib/ui/Time.svelte';
  import Untrusted from '#lib/ui/Untrusted.svelte';
  import EntryDetail from './EntryDetail.svelte';
  import { CHANNELS, type Entry, OUTCOMES } from './words.ts';

  const { entry }: { entry: Entry } = $props();
  let open = $state(false);

  const { actor, changes, change_count: changeCount } = $derived(entry);
  const more = $derived(changeCount - changes.length);
  const subject = $derived(
    changeCount > 0
      ? changes.map(({ name }) => name).join(', ') + (more > 0 ? ` and ${more} more` : '')
      : [entry.target, entry.reason].filter(Boolean).join(' · '),
  );
  const channel = $derived([CHANNELS[actor.via].label, actor.token_name].filter(Boolean).join(' '));
</script>

<details bind:open>
  <summary>
    <span class="mark muted"><ChevronRight /></span>
    <span class="what">
      <span class="row tight">
        <strong>{entry.summary}</strong>
        {#if entry.outcome !== 'done'}<Badge {...OUTCOMES[entry.outcome]} />{/if}
        {#if entry.count > 1}<Badge label="{entry.count.toLocaleString('en')} times" />{/if}
      </span>
      {#if subject}<span class="small muted"><Untrusted text={subject} /></span>{/if}
    </span>
    <span class="who small">
      <Untrusted
        text={actor.via === 'stranger'
          ? (actor.address ?? actor.name)
          : (actor.email ?? actor.name)}
      />
      <span class="muted">
        {#if channel !== actor.name || actor.via === 'stranger'}<Untrusted text={channel} /> ·{/if}
        <Time at={entry.at} />
      </span>
    </span>
  </summary>
  {#if open}<EntryDetail {entry} />{/if}
</details>

<style>
  summary {
    display: grid;
    grid-template-columns: 1rem minmax(0, 1fr) fit-content(16rem);
    gap: 0.125rem 0.5rem;
    padding: 0.625rem 1rem 0.625rem 0.75rem;
    overflow-wrap: anywhere;
  }
  summary:hover {
    background: var(--sunken);
  }
  .mark {
    display: grid;
    align-items: center;
    height: 1.375rem;
  }
  [open] .mark :global(svg) {
    rotate: 90deg;
  }
  .what,
  .who {
    display: grid;
    align-content: start;
  }
  .who {
    justify-items: end;
    text-align: right;
  }
  @media (width < 48rem) {
    summary {
      grid-template-columns: 1rem minmax(0, 1fr);
    }
    .who {
      display: block;
      grid-column: 2;
      text-align: left;
    }
    .who > .muted::before {
      content: '· ';
    }
  }
</style>
