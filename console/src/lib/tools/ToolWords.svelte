<!-- @component What a server says about a tool. Only what is already approved may be cut short. -->
<script lang="ts">
  import type { Tool } from '#lib/api/types.ts';
  import Untrusted from '#lib/ui/Untrusted.svelte';

  const {
    tool,
    brief = false,
  }: { tool: Pick<Tool, 'title' | 'description' | 'fault'>; brief?: boolean } = $props();
  const text = $derived(tool.fault ?? tool.description ?? tool.title);
</script>

{#if text}<p class={['small muted', { brief }]}><Untrusted {text} /></p>{/if}

<style>
  .brief {
    overflow: hidden;
    text-overflow: ellipsis;
    white-space: nowrap;
  }
</style>
