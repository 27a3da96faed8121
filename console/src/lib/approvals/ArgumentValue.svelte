<script lang="ts">
  import { prettyJson } from '#lib/format.ts';
  import Untrusted from '#lib/ui/Untrusted.svelte';
  import { isObject } from '../../../../core/json/value.ts';

  /** Deeper than this, indenting leaves no room, and JSON reads better. */
  const DEEPEST = 4;

  const { value: whole }: { value: unknown } = $props();

  function entriesOf(value: unknown): [string, unknown][] {
    if (Array.isArray(value)) return value.map((item, index) => [`${index + 1}.`, item]);
    return isObject(value) ? Object.entries(value) : [];
  }
</script>

{#snippet part(value: unknown, depth: number)}
  {const entries = $derived(depth < DEEPEST ? entriesOf(value) : [])}
  {#if entries.length > 0}
    <dl class={{ top: depth === 0 }}>
      {#each entries as [name, item] (name)}
        <div>
          <dt class="muted"><Untrusted text={name} /></dt>
          <dd>{@render part(item, depth + 1)}</dd>
        </div>
      {/each}
    </dl>
  {:else if typeof value === 'string' && value.trim() !== ''}
    <span><Untrusted text={value} /></span>
  {:else}
    <code><Untrusted text={prettyJson(value)} /></code>
  {/if}
{/snippet}

{@render part(whole, 0)}

<style>
  dl {
    display: grid;
    grid-template-columns: fit-content(35%) minmax(0, 1fr);
    column-gap: 1rem;
  }
  div {
    display: grid;
    grid-column: span 2;
    grid-template-columns: subgrid;
    align-items: baseline;
  }
  .top {
    border: 1px solid var(--line);
    border-radius: var(--radius);
    background: var(--sunken);
  }
  .top > div {
    padding: 0.5rem 0.75rem;
  }
  .top > div + div {
    border-top: 1px solid var(--line);
  }
  span,
  code {
    white-space: pre-wrap;
  }
  code {
    color: var(--accent);
  }

  @media (width < 48rem) {
    .top > div {
      display: block;
    }
    .top {
      grid-template-columns: 0 minmax(0, 1fr);
      column-gap: 0;
    }
  }
</style>
