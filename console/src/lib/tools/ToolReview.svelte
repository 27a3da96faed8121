<script lang="ts">
  import { AddressSearch } from '#lib/address.svelte.ts';
  import { addressValue, setAddressValue } from '#lib/address.ts';
  import type { Connector, Tool } from '#lib/api/types.ts';
  import { matches } from '#lib/format.ts';
  import { toolStates } from '#lib/labels.ts';
  import LongList from '#lib/ui/LongList.svelte';
  import SearchBox from '#lib/ui/SearchBox.svelte';
  import Section from '#lib/ui/Section.svelte';
  import Segments from '#lib/ui/Segments.svelte';
  import ToolDefinition from './ToolDefinition.svelte';
  import ToolRow from './ToolRow.svelte';

  const FILTERS = {
    all: () => true,
    review: ({ state, is_new }: Tool) => state === 'drift' || (state === 'undeclared' && is_new),
    approved: ({ state }: Tool) => state === 'matched',
    blocked: ({ state }: Tool) => state !== 'matched',
  };
  type Filter = keyof typeof FILTERS;

  const { connector }: { connector: Connector } = $props();
  const search = new AddressSearch();
  const filter = $derived(
    (Object.keys(FILTERS) as Filter[]).find((one) => one === addressValue('show')) ?? 'all',
  );
  let opened = $state<string>();

  const counted = (name: Filter) => connector.tools.filter(FILTERS[name]).length;
  const labels = $derived({
    all: { label: `All ${counted('all')}` },
    review: { label: `To review ${counted('review')}` },
    approved: { label: `${toolStates(connector).matched.label} ${counted('approved')}` },
    blocked: { label: `Blocked ${counted('blocked')}` },
  });
  const found = $derived(
    connector.tools.filter(
      (tool) =>
        FILTERS[filter](tool) && matches(search.text, tool.name, tool.title, tool.description),
    ),
  );
</script>

<Section
  title="Discovery diff"
  description="What the server lists, against what was approved. Agents see only the tools on which the two agree."
>
  <div class="row spread">
    <SearchBox label="Search tools" bind:value={search.text} />
    <Segments
      label="Show"
      {labels}
      bind:value={() => filter, (chosen) => setAddressValue('show', chosen === 'all' ? '' : chosen)}
    />
  </div>
  <LongList
    label="Tools"
    items={found}
    key={({ name }) => name}
    empty={connector.tools.length > 0
      ? 'No tool matches.'
      : connector.server
        ? 'The server lists no tools.'
        : 'Its tools are not discovered yet.'}
  >
    {#snippet children(tool)}
      <ToolRow {connector} {tool} onopen={() => (opened = tool.name)} />
    {/snippet}
  </LongList>
</Section>
{#if opened !== undefined}<ToolDefinition
    {connector}
    name={opened}
    onclose={() => (opened = undefined)}
  />{/if}
