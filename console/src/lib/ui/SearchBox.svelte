<script lang="ts">
  import Search from '@lucide/svelte/icons/search';

  let { label, value = $bindable() }: { label: string; value: string } = $props();

  /** Inside a form, Enter would submit it. */
  function onkeydown(event: KeyboardEvent) {
    if (event.key === 'Enter') event.preventDefault();
  }
</script>

<div>
  <Search />
  <input type="search" aria-label={label} placeholder={label} bind:value {onkeydown} />
</div>

<style>
  div {
    position: relative;
    flex: 1 1 12rem;
    max-width: 22rem;
  }
  div :global(svg) {
    position: absolute;
    inset: 0 auto 0 0.625rem;
    margin-block: auto;
    color: var(--muted);
  }
  div input[type='search'] {
    padding-left: 2rem;
  }
</style>
