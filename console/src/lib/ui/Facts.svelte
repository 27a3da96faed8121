<!-- @component A list of `Fact`s. -->
<script lang="ts">
  import type { Snippet } from 'svelte';

  const { children }: { children: Snippet } = $props();
</script>

<dl>{@render children()}</dl>

<style>
  dl {
    display: grid;
    grid-template-columns: minmax(6rem, max-content) minmax(0, 1fr);
    align-items: baseline;
    gap: 0.5rem 1.5rem;
  }
  @media (width < 48rem) {
    dl {
      grid-template-columns: minmax(5rem, min-content) minmax(0, 1fr);
      column-gap: 0.75rem;
    }
  }
</style>
