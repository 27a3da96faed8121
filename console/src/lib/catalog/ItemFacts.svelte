<!-- @component Who publishes an item, with its stars, licence and repository, on one line. -->
<script lang="ts">
  import BadgeCheck from '@lucide/svelte/icons/badge-check';
  import Star from '@lucide/svelte/icons/star';
  import Untrusted from '#lib/ui/Untrusted.svelte';
  import type { Card } from './catalog.ts';

  const compact = new Intl.NumberFormat('en', { notation: 'compact' });
  const { card }: { card: Card } = $props();
</script>

<p class="small muted">
  {#if card.source === 'official'}
    <span class="official"><BadgeCheck />Official</span>
  {:else if card.publisher}
    <span class="long"><Untrusted text={card.publisher} /></span>
  {/if}
  {#if card.stars !== null}
    <span><Star />{compact.format(card.stars)}<span class="visually-hidden">stars</span></span>
  {/if}
  {#if card.license}
    <span class="long"><Untrusted text={card.license.replace(' License', '')} /></span>
  {/if}
  {#if card.repository}
    <a href={card.repository} target="_blank" rel="noreferrer" title={card.repository}>
      Repository<span class="visually-hidden"> of {card.title}</span>
    </a>
  {/if}
</p>

<style>
  p {
    display: flex;
    gap: 0.75rem;
    white-space: nowrap;
  }
  p > span:not(.long) {
    position: relative;
    display: inline-flex;
    align-items: center;
    gap: 0.25rem;
  }
  p :global(svg) {
    width: 0.875rem;
    height: 0.875rem;
  }
  .official {
    color: var(--accent);
  }
  .long {
    overflow: hidden;
    text-overflow: ellipsis;
  }
  a {
    position: relative;
    color: inherit;
    text-decoration: underline;
  }
</style>
