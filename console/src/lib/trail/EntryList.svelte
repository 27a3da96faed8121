<script lang="ts">
  import EntryRow from './EntryRow.svelte';
  import type { Entry } from './words.ts';

  const { entries }: { entries: Entry[] } = $props();
</script>

<ul class="panel divided" aria-label="Entries">
  {#each entries as entry (entry.id)}<li><EntryRow {entry} /></li>{/each}
</ul>

<style>
  ul {
    overflow: clip;
  }
</style>
