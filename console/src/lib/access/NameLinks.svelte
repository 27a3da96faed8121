<!-- @component Names that lead to their pages, a few at first. -->
<script lang="ts">
  import Button from '#lib/ui/Button.svelte';

  const AT_FIRST = 12;
  const AT_A_PRESS = 100;

  interface Props {
    names: string[];
    /** Where `names` are only the first of them. */
    total?: number;
    under: string;
    empty?: string;
  }

  const { names, total = names.length, under, empty }: Props = $props();
  let most = $state(AT_FIRST);
  const shown = $derived(names.slice(0, most));
  const more = $derived(`${(total - shown.length).toLocaleString('en')} more`);
</script>

<div class="row">
  {#each shown as name (name)}
    <a href="{under}/{name}">{name}</a>
  {:else}
    <span class="muted">{empty}</span>
  {/each}
  {#if shown.length < names.length}
    <Button variant="ghost" onclick={() => (most += AT_A_PRESS)}>{more}</Button>
  {:else if shown.length < total}
    <span class="muted">and {more}</span>
  {/if}
</div>

<style>
  div {
    --gap: 0.25rem 1rem;
  }
</style>
