<!-- @component What changed between two untrusted texts, by line and by word. -->
<script lang="ts">
  import { diffBlocks } from '../text-diff.ts';
  import Untrusted from './Untrusted.svelte';

  const SIGNS = { same: '', removed: '−', added: '+' };

  const { before, after }: { before: string; after: string } = $props();
</script>

<div class="diff">
  {#each diffBlocks(before, after) as { kind, parts }, index (index)}
    <div class={kind}>
      <code class="muted">{SIGNS[kind]}</code>
      <pre>{#each parts as { text, changed }, index (index)}<svelte:element
            this={!changed ? 'span' : kind === 'added' ? 'ins' : 'del'}
            ><Untrusted {text} /></svelte:element
          >{/each}</pre>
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
  .diff :global(:is(ins, del)) {
    border-radius: 2px;
    background: color-mix(in srgb, var(--success) 25%, transparent);
    text-decoration: none;
  }
  .diff :global(del) {
    background: color-mix(in srgb, var(--danger) 25%, transparent);
  }
</style>
