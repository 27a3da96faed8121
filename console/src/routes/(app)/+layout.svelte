<script lang="ts">
  import { onMount } from 'svelte';
  import { followChanges } from '#lib/api/live.ts';
  import PageGuard from '#lib/shell/PageGuard.svelte';
  import Sidebar from '#lib/shell/Sidebar.svelte';
  import UnsavedGuard from '#lib/shell/UnsavedGuard.svelte';

  const { children } = $props();
  onMount(followChanges);
</script>

<a class="skip panel padded" href="#content">Skip to content</a>
<div class="shell">
  <Sidebar />
  <main id="content" class="panel">
    <div class="stack"><PageGuard>{@render children()}</PageGuard></div>
  </main>
</div>
<UnsavedGuard />

<style>
  .shell {
    display: grid;
    grid-template-columns: 14rem minmax(0, 1fr);
    min-height: 100dvh;
  }
  main {
    margin: 0.5rem 0.5rem 0.5rem 0;
    padding: 2rem 2.5rem 4rem;
    box-shadow: var(--shadow);
  }
  .stack {
    --gap: 1.75rem;
    max-width: 68rem;
    margin-inline: auto;
  }
  .skip {
    position: fixed;
    z-index: 10;
  }
  .skip:not(:focus) {
    translate: 0 -110%;
  }

  @media (width < 48rem) {
    .shell {
      grid-template: auto 1fr / minmax(0, 1fr);
    }
    main {
      margin: 0;
      padding: 1.25rem 1rem 3rem;
      border-width: 1px 0 0;
      border-radius: 0;
    }
  }
</style>
