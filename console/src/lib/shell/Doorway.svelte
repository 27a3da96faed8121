<!-- @component The frame of a page that is seen before signing in. -->
<script lang="ts">
  import type { Snippet } from 'svelte';

  const {
    title,
    description,
    children,
  }: { title: string; description?: string; children: Snippet } = $props();
</script>

<svelte:head><title>{title} · Sluice</title></svelte:head>

<main class="stack">
  <img src="/favicon.svg" alt="" width="36" height="36" />
  <div class="stack tight">
    <h1>{title}</h1>
    {#if description}<p class="muted">{description}</p>{/if}
  </div>
  <div class="panel padded stack">{@render children()}</div>
</main>

<style>
  main {
    max-width: 26rem;
    margin-inline: auto;
    padding: 12dvh 1rem 2rem;
  }
</style>
