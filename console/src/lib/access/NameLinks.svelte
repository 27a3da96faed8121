<!-- @component Names that lead to their pages, a few at first. -->
<script lang="ts">
  import Button from '#lib/ui/Button.svelte';

  const AT_FIRST = 12;

  const { names, under, empty }: { names: string[]; under: string; empty?: string } = $props();
  let showsAll = $state(false);
</script>

<div class="row">
  {#each showsAll ? names : names.slice(0, AT_FIRST) as name (name)}
    <a href="{under}/{name}">{name}</a>
  {:else}
    <span class="muted">{empty}</span>
  {/each}
  {#if names.length > AT_FIRST && !showsAll}
    <Button variant="ghost" onclick={() => (showsAll = true)}>
      {(names.length - AT_FIRST).toLocaleString('en')} more
    </Button>
  {/if}
</div>

<style>
  div {
    --gap: 0.25rem 1rem;
  }
</style>
