<!-- @component A list's filter fields. On a phone they are folded behind a button. -->
<script lang="ts">
  import ListFilter from '@lucide/svelte/icons/list-filter';
  import type { Snippet } from 'svelte';
  import Button from './Button.svelte';

  const { values, children }: { values: unknown[]; children: Snippet } = $props();
  const inUse = $derived(values.filter(Boolean).length);
  let isUnfolded = $state(false);
</script>

<div class="narrow-only">
  <Button icon={ListFilter} aria-expanded={isUnfolded} onclick={() => (isUnfolded = !isUnfolded)}>
    Filters{inUse > 0 ? ` (${inUse})` : ''}
  </Button>
</div>
<search class={['small', { folded: !isUnfolded }]}>
  {@render children()}
</search>

<style>
  search {
    display: grid;
    grid-template-columns: repeat(auto-fit, minmax(7.5rem, 1fr));
    gap: 0.75rem;
  }

  @media (width < 48rem) {
    .folded {
      display: none;
    }
  }
</style>
