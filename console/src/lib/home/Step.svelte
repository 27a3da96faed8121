<script lang="ts">
  import Check from '@lucide/svelte/icons/check';
  import type { Snippet } from 'svelte';

  interface Props {
    number: number;
    /** The number of the step that is open. */
    current: number;
    isDone?: boolean;
    title: string;
    text: string;
    children: Snippet;
  }

  const { number, current, isDone = false, title, text, children }: Props = $props();
  const isOpen = $derived(number === current);
</script>

<li class="padded" aria-current={isOpen ? 'step' : undefined}>
  <span class="number" data-tone={isDone ? 'success' : isOpen ? 'accent' : 'neutral'}>
    {#if isDone}<Check /><span class="visually-hidden">Done:</span>{:else}{number}{/if}
  </span>
  <div class="words">
    <strong class={{ muted: !isOpen }}>{title}</strong>
    {#if isOpen}<p class="small muted">{text}</p>{/if}
  </div>
  {#if isOpen}<div class="stack body">{@render children()}</div>{/if}
</li>

<style>
  li {
    display: grid;
    grid-template-columns: auto minmax(0, 1fr);
    gap: 0.875rem;
  }
  .number {
    display: grid;
    place-items: center;
    width: 1.75rem;
    height: 1.75rem;
    border-radius: 50%;
    background: var(--tone-soft);
    color: var(--tone);
    font-weight: 560;
  }
  .words {
    padding-top: 0.2rem;
  }
  .body {
    grid-column: 2;
  }

  @media (width < 48rem) {
    .body {
      grid-column: span 2;
    }
  }
</style>
