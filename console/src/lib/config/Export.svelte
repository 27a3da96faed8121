<script lang="ts">
  import { read } from '#lib/api/queries.ts';
  import Notice from '#lib/ui/Notice.svelte';
  import Section from '#lib/ui/Section.svelte';
  import YamlBlock from './YamlBlock.svelte';

  let takesOver = $state(false);
  const query = read('GET /api/config/export', () => ({ query: { take_over: String(takesOver) } }));
</script>

<Section title="Export" description="The organization as a file. It names secrets, and holds none.">
  <label class="choice">
    <input type="checkbox" bind:checked={takesOver} />
    Let the file take over what was made in the console
  </label>
  {#if query.error}
    <Notice tone="danger">{query.error.message}</Notice>
  {:else}
    <YamlBlock label="The organization’s file" yaml={query.data?.yaml} />
  {/if}
</Section>
