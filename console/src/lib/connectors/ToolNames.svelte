<!-- @component How many tools a connector has for agents, and on a click which. -->
<script lang="ts">
  import { toolAddress } from '#lib/access/addresses.ts';
  import { count } from '#lib/format.ts';
  import Button from '#lib/ui/Button.svelte';
  import Dialog from '#lib/ui/Dialog.svelte';
  import LongList from '#lib/ui/LongList.svelte';
  import Untrusted from '#lib/ui/Untrusted.svelte';

  const { connector, tools }: { connector: string; tools: string[] } = $props();
  const title = $derived(`${count(tools.length, 'tool')} of ${connector}`);
  let isOpen = $state(false);
</script>

<Button variant="ghost" aria-label={title} onclick={() => (isOpen = true)}>
  {count(tools.length, 'tool')}
</Button>
{#if isOpen}
  <Dialog {title} onclose={() => (isOpen = false)}>
    <LongList label="Tools" items={tools} key={(name) => name} empty="None is approved yet.">
      {#snippet children(name)}
        <a href={toolAddress({ connector, name })}><Untrusted text={name} /></a>
      {/snippet}
    </LongList>
  </Dialog>
{/if}
