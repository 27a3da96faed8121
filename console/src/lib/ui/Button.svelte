<script lang="ts">
  import LoaderCircle from '@lucide/svelte/icons/loader-circle';
  import type { HTMLButtonAttributes } from 'svelte/elements';
  import type { Icon } from './types.ts';

  interface Props extends HTMLButtonAttributes {
    variant?: 'primary' | 'secondary' | 'ghost' | 'danger';
    icon?: Icon;
    /** Makes it a link. */
    href?: string;
    busy?: boolean;
  }

  const { variant = 'secondary', icon, href, busy = false, children, ...rest }: Props = $props();
  const Glyph = $derived(busy ? LoaderCircle : icon);
</script>

{#snippet content()}
  {#if Glyph}<Glyph />{/if}
  {@render children?.()}
{/snippet}

{#if href}
  <a {href} class="button {variant}">{@render content()}</a>
{:else}
  <button
    type="button"
    class={['button', variant, !children && 'square']}
    aria-busy={busy}
    aria-disabled={busy || undefined}
    {...rest}
  >
    {@render content()}
  </button>
{/if}

<style>
  .button {
    display: inline-flex;
    flex: none;
    align-items: center;
    justify-content: center;
    gap: 0.375rem;
    height: var(--control-height);
    padding: 0 0.75rem;
    border: 1px solid transparent;
    border-radius: var(--radius);
    background: none;
    font-size: var(--text-small);
    font-weight: 500;
    text-decoration: none;
    white-space: nowrap;
  }
  .square {
    width: var(--control-height);
    padding: 0;
  }
  .secondary {
    border-color: var(--line-strong);
    background: var(--surface);
    box-shadow: var(--shadow);
  }
  .ghost {
    color: var(--muted);
  }
  :is(.secondary, .ghost):hover {
    background: var(--hover);
    color: var(--text);
  }
  .primary {
    background: var(--accent-fill);
    color: white;
  }
  .danger {
    background: var(--danger-fill);
    color: white;
  }
  :is(.primary, .danger):hover {
    filter: brightness(0.92);
  }
  .button:disabled {
    cursor: not-allowed;
    opacity: 0.5;
  }
  [aria-busy='true'] :global(svg) {
    animation: spin 0.9s linear infinite;
  }
  @keyframes spin {
    to {
      rotate: 1turn;
    }
  }
</style>
