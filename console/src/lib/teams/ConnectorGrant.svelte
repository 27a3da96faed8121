<script lang="ts">
  import ChevronDown from '@lucide/svelte/icons/chevron-down';
  import ChevronRight from '@lucide/svelte/icons/chevron-right';
  import { count, matches } from '#lib/format.ts';
  import Button from '#lib/ui/Button.svelte';
  import Untrusted from '#lib/ui/Untrusted.svelte';
  import { type Offer, oneTool, wholeConnector } from './grants.ts';
  import GrantTick from './GrantTick.svelte';

  interface Props {
    offer: Offer;
    search: string;
    granted: Set<string>;
    ontoggle: (resource: string, isGranted: boolean) => void;
  }

  const { offer, search, granted, ontoggle }: Props = $props();
  const { connector, tools } = $derived(offer);
  const isWhole = $derived(granted.has(wholeConnector(connector)));
  const ticked = $derived(tools.filter((tool) => granted.has(oneTool(connector, tool))).length);
  const note = $derived.by(() => {
    if (isWhole) return 'All tools, and any approved later';
    const all = count(tools.length, 'tool');
    return ticked === 0 ? `Not enabled · ${all}` : `${ticked} of ${all}`;
  });
  let isOpen = $derived(!matches(search, connector));
</script>

<div class="head">
  <GrantTick
    name={connector}
    {note}
    resource={wholeConnector(connector)}
    isPartial={!isWhole && ticked > 0}
    {granted}
    {ontoggle}
  />
  <Button
    variant="ghost"
    icon={isOpen ? ChevronDown : ChevronRight}
    aria-label="Tools of {connector}"
    aria-expanded={isOpen}
    onclick={() => (isOpen = !isOpen)}
  >
    Tools
  </Button>
</div>
{#if isOpen}
  <div class="tools">
    {#each tools.filter((tool) => matches(search, connector, tool)) as tool (tool)}
      {const resource = $derived(oneTool(connector, tool))}
      <label class="choice">
        <input
          type="checkbox"
          disabled={isWhole}
          checked={isWhole || granted.has(resource)}
          onchange={(event) => ontoggle(resource, event.currentTarget.checked)}
        />
        <Untrusted text={tool} />
      </label>
    {:else}
      <p class="muted">No approved tools.</p>
    {/each}
  </div>
{/if}

<style>
  .head {
    display: grid;
    grid-template-columns: minmax(0, 1fr) auto;
    align-items: center;
  }
  .head > :global(button) {
    margin: -0.25rem -0.5rem -0.25rem 0;
  }
  .tools {
    display: grid;
    grid-template-columns: repeat(auto-fill, minmax(14rem, 1fr));
    gap: 0.25rem 1rem;
    padding: 0.5rem 0 0.25rem 1.5rem;
  }
</style>
