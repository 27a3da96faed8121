<script lang="ts">
  import CircleAlert from '@lucide/svelte/icons/circle-alert';
  import CircleCheck from '@lucide/svelte/icons/circle-check';
  import Info from '@lucide/svelte/icons/info';
  import TriangleAlert from '@lucide/svelte/icons/triangle-alert';
  import type { Snippet } from 'svelte';
  import type { Tone } from './types.ts';

  const ICONS = {
    neutral: Info,
    accent: Info,
    success: CircleCheck,
    warning: TriangleAlert,
    danger: CircleAlert,
  };

  const {
    tone = 'neutral',
    title,
    children,
  }: { tone?: Tone; title?: string; children?: Snippet } = $props();
  const Glyph = $derived(ICONS[tone]);
</script>

<div class="notice" data-tone={tone} role={tone === 'danger' ? 'alert' : undefined}>
  <Glyph />
  <div>
    {#if title}<strong>{title}</strong>{/if}
    {@render children?.()}
  </div>
</div>

<style>
  .notice {
    display: grid;
    grid-template-columns: auto minmax(0, 1fr);
    gap: 0.625rem;
    padding: 0.625rem 0.875rem;
    border-radius: var(--radius);
    background: var(--tone-soft);
  }
  .notice > :global(svg) {
    margin-top: 0.15rem;
    color: var(--tone);
  }
  strong {
    display: block;
  }
</style>
