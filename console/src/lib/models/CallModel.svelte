<script lang="ts">
  import { read } from '#lib/api/queries.ts';
  import CodeBlock from '#lib/ui/CodeBlock.svelte';
  import Loaded from '#lib/ui/Loaded.svelte';
  import Section from '#lib/ui/Section.svelte';
  import Segments from '#lib/ui/Segments.svelte';
  import { SNIPPETS } from './snippets.ts';

  const { id }: { id: string } = $props();
  const instance = read('GET /api/instance');
  let language = $state<keyof typeof SNIPPETS>('javascript');
</script>

<Section title="Call it" description="Set AGENT_KEY to the key of an agent that has this model.">
  <Loaded query={instance}>
    {#snippet children({ public_url })}
      <Segments label="Language" labels={SNIPPETS} bind:value={language} />
      <CodeBlock label="snippet" text={SNIPPETS[language].text(`${public_url}/v1`, id)} />
      <p class="small muted">
        <code>*</code> stands for all of the agent’s tools; name fewer as
        <code>connector:crm</code> or <code>tool:crm/lookup-customer</code>. Those that are allowed
        to run inside model calls do, and the others come back to your code.
      </p>
    {/snippet}
  </Loaded>
</Section>
