<script lang="ts">
  import type { Snippet } from 'svelte';
  import type { Tone } from './types.ts';

  /** An entry of `labels.ts` can be spread in. */
  const {
    tone = 'neutral',
    label,
    hint,
    children,
  }: { tone?: Tone; label?: string; hint?: string; children?: Snippet } = $props();
</script>

<span data-tone={tone} title={hint}>{label}{@render children?.()}</span>

<style>
  span {
    display: inline-block;
    flex: none;
    padding: 0.0625rem 0.5rem;
    border-radius: 1rem;
    background: var(--tone-soft);
    color: var(--tone);
    font-size: 0.75rem;
    font-weight: 500;
    white-space: nowrap;
  }
</style>
