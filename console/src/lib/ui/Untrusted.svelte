<!-- @component Text from a server or an agent, with every hidden character made visible. -->
<script lang="ts">
  import { breakable } from '../format.ts';
  import { revealHidden } from '../hidden-characters.ts';

  /** Past this many, an element for each would stall the page, so they are marked by brackets. */
  const MOST_MARKS = 2_000;

  const { text }: { text: string } = $props();
  const parts = $derived(revealHidden(text));
</script>

<bdi dir="ltr">
  {#if parts.length > MOST_MARKS}{parts
      .map((part) => (part.hidden ? `⟦${part.text}⟧` : part.text))
      .join('')}{:else}{#each parts as part, index (index)}{#if part.hidden}<mark
          title="Hidden characters"
        >
          {part.text}
        </mark>{:else}{#each breakable(part.text) as piece, at (at)}{#if at > 0}<wbr
            />{/if}{piece}{/each}{/if}{/each}{/if}
</bdi>

<style>
  bdi {
    overflow-wrap: anywhere;
  }
  mark {
    margin-inline: 1px;
    padding: 0 0.25rem;
    border-radius: 3px;
    background: var(--danger-soft);
    color: var(--danger);
    font: 0.75rem var(--font-mono);
  }
</style>
