<script lang="ts">
  import Section from '#lib/ui/Section.svelte';
  import Cause from './Cause.svelte';
  import type { Overview } from './figures.ts';

  const SHOWN = 5;
  const KINDS = [
    { kind: 'error', title: 'Commonest errors' },
    { kind: 'refusal', title: 'Commonest refusals' },
  ];

  const { overview }: { overview: Overview } = $props();
</script>

{#if overview.causes.length > 0}
  <div>
    {#each KINDS as { kind, title } (kind)}
      {const causes = $derived(overview.causes.filter((cause) => cause.kind === kind))}
      {#if causes.length > 0}
        <Section {title}>
          <ul class="panel divided">
            {#each causes.slice(0, SHOWN) as cause (`${cause.outcome} ${cause.error_code} ${cause.source}`)}
              <Cause {cause} {overview} />
            {/each}
          </ul>
        </Section>
      {/if}
    {/each}
  </div>
{/if}

<style>
  div {
    display: grid;
    grid-template-columns: repeat(auto-fit, minmax(min(24rem, 100%), 1fr));
    gap: 1.5rem 1rem;
  }
  ul {
    margin: 0;
    padding: 0;
    list-style: none;
  }
</style>
