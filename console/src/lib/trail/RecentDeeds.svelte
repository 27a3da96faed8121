<script lang="ts">
  import { read } from '#lib/api/queries.ts';
  import Button from '#lib/ui/Button.svelte';
  import Section from '#lib/ui/Section.svelte';
  import EntryList from './EntryList.svelte';

  const { person }: { person: string } = $props();
  const query = read('GET /api/trail', () => ({ query: { person, limit: 8 } }));
</script>

{#if query.data?.items.length}
  <Section title="What they did lately">
    {#snippet actions()}
      <Button variant="ghost" href="/trail?{new URLSearchParams({ person })}">See all</Button>
    {/snippet}
    <EntryList entries={query.data.items} />
  </Section>
{/if}
