<script lang="ts">
  import CodeBlock from '#lib/ui/CodeBlock.svelte';
  import Fact from '#lib/ui/Fact.svelte';

  const { text }: { text: string | null } = $props();
</script>

{#if text}
  <Fact label="Instructions">
    <details>
      <summary>What the server tells agents</summary>
      <CodeBlock label="instructions" {text} />
    </details>
  </Fact>
{/if}
