<script lang="ts">
  import { setAddressValue } from '#lib/address.ts';
  import type { Reply } from '#lib/api/types.ts';
  import Button from '#lib/ui/Button.svelte';
  import Section from '#lib/ui/Section.svelte';
  import CardGrid from './CardGrid.svelte';

  const { sections }: { sections: Reply<'GET /api/connectors'>['sections'] } = $props();

  function open(section: string) {
    setAddressValue('section', section);
    scrollTo(0, 0);
  }
</script>

{#each sections.filter(({ total }) => total > 0) as { id, title, total, items } (id)}
  <Section {title}>
    {#snippet actions()}
      {#if total > items.length}
        <Button variant="ghost" onclick={() => open(id)}>
          See all {total.toLocaleString('en')}<span class="visually-hidden"> in {title}</span>
        </Button>
      {/if}
    {/snippet}
    <CardGrid cards={items} />
  </Section>
{/each}
