<script lang="ts">
  import ChevronLeft from '@lucide/svelte/icons/chevron-left';
  import type { Snippet } from 'svelte';

  interface Props {
    title: string;
    description?: string;
    back?: { label: string; href: string };
    badges?: Snippet;
    /** Its buttons. */
    children?: Snippet;
  }

  const { title, description, back, badges, children }: Props = $props();
</script>

<svelte:head><title>{title} · Sluice</title></svelte:head>

<header class="stack tight">
  {#if back}<a class="small muted" href={back.href}><ChevronLeft />{back.label}</a>{/if}
  <div class="row spread">
    <div class="row">
      <h1>{title}</h1>
      {@render badges?.()}
    </div>
    <div class="row">{@render children?.()}</div>
  </div>
  {#if description}<p class="muted">{description}</p>{/if}
</header>

<style>
  a {
    display: flex;
    align-items: center;
    justify-self: start;
    gap: 0.125rem;
    margin-left: -0.25rem;
    text-decoration: none;
  }
  .spread {
    min-height: var(--control-height);
  }
</style>
