<!-- @component What changed between two untrusted texts, by line. -->
<script lang="ts">
  import { diffLines } from 'diff';
  import Untrusted from './Untrusted.svelte';

  /** Comparing takes time by the square of this, so texts that differ more are shown whole. */
  const MOST_EDITS = 1_000;

  const { before, after }: { before: string; after: string } = $props();
  const changes = $derived(
    diffLines(`${before}\n`, `${after}\n`, { maxEditLength: MOST_EDITS }) ?? [
      { value: before, removed: true, added: false },
      { value: after, removed: false, added: true },
    ],
  );
</script>

<div class="diff">
  {#each changes as { value, added, removed }, index (index)}
    <div class={{ added, removed }}>
      <code class="muted">{added ? '+' : removed ? '−' : ''}</code>
      <pre><Untrusted text={value} /></pre>
    </div>
  {/each}
</div>

<style>
  .diff {
    padding-block: 0.5rem;
    border: 1px solid var(--line);
    border-radius: var(--radius);
    background: var(--sunken);
  }
  .diff > div {
    display: grid;
    grid-template-columns: 1rem minmax(0, 1fr);
    padding-inline: 0.625rem;
  }
  pre {
    white-space: pre-wrap;
  }
  .added {
    background: var(--success-soft);
  }
  .removed {
    background: var(--danger-soft);
  }
</style>
