<script lang="ts">
  import ChevronLeft from '@lucide/svelte/icons/chevron-left';
  import type { Snippet } from 'svelte';
  import Untrusted from './Untrusted.svelte';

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
    <div class="words">
      <div class="row title">
        <h1><Untrusted text={title} /></h1>
        {@render badges?.()}
      </div>
      {#if description}<p class="muted">{description}</p>{/if}
    </div>
    {#if children}<div class="row">{@render children()}</div>{/if}
  </div>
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
    --gap: 0.75rem 1.5rem;
    align-items: start;
  }
  .words {
    flex: 1 1 20rem;
    min-width: 0;
  }
  .row:not(:has(:global(*))) {
    display: none;
  }
  p {
    margin-top: 0.125rem;
  }
  .title {
    min-height: var(--control-height);
  }
</style>
