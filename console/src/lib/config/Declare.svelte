<!-- @component Turns what discovery found into the connector's `tools:` block. -->
<script lang="ts">
  import { SvelteMap, SvelteSet } from 'svelte/reactivity';
  import { read } from '#lib/api/queries.ts';
  import type { Connector, Tool } from '#lib/api/types.ts';
  import { CLASSIFICATIONS, DISCOVERY_STATES } from '#lib/labels.ts';
  import Badge from '#lib/ui/Badge.svelte';
  import Button from '#lib/ui/Button.svelte';
  import LongList from '#lib/ui/LongList.svelte';
  import Notice from '#lib/ui/Notice.svelte';
  import Options from '#lib/ui/Options.svelte';
  import Section from '#lib/ui/Section.svelte';
  import Untrusted from '#lib/ui/Untrusted.svelte';
  import YamlBlock from './YamlBlock.svelte';

  type Classification = NonNullable<Tool['classification']>;

  const { connector }: { connector: Connector } = $props();
  const unticked = new SvelteSet<string>();
  const reclassified = new SvelteMap<string, Classification>();

  const classificationOf = (tool: Tool) =>
    reclassified.get(tool.name) ?? tool.classification ?? 'action';
  const candidates = $derived(
    connector.tools.filter(({ state }) => state === 'undeclared' || state === 'drift'),
  );
  const ticked = $derived(candidates.filter(({ name }) => !unticked.has(name)));
  const isDiscovered = $derived(connector.server !== null);
  const query = read('POST /api/connectors/{name}/declare', () => ({
    enabled: isDiscovered,
    params: { name: connector.name },
    body: {
      tools: ticked.map((tool) => ({ name: tool.name, classification: classificationOf(tool) })),
    },
  }));
  const omitted = $derived(connector.tools.filter(({ state }) => state === 'missing'));

  function tick(tools: Tool[], isTicked: boolean) {
    for (const { name } of tools) {
      if (isTicked) unticked.delete(name);
      else unticked.add(name);
    }
  }
</script>

<Section
  title="Declare"
  description="Paste this over the connector’s tools in the organization’s file, then apply the file. Nothing changes until then."
>
  {#snippet actions()}
    {#if candidates.length > 1}
      <Button variant="ghost" onclick={() => tick(candidates, ticked.length === 0)}>
        {ticked.length === 0 ? 'Select all' : 'Select none'}
      </Button>
    {/if}
  {/snippet}
  {#if !isDiscovered}
    <Notice>Refresh the connection first: this server’s tools are not discovered yet.</Notice>
  {:else}
    <LongList
      label="Tools to declare"
      items={candidates}
      key={({ name }) => name}
      empty="No tool is new or has drifted."
    >
      {#snippet children(tool)}
        <div class="row spread">
          <div class="row tight">
            <label class="choice">
              <input
                type="checkbox"
                bind:checked={() => !unticked.has(tool.name), (checked) => tick([tool], checked)}
              />
              <Untrusted text={tool.name} />
            </label>
            <Badge {...DISCOVERY_STATES[tool.state]} />
            {#if !tool.read_only && classificationOf(tool) !== 'action'}
              <Badge tone="danger" hint="Only an action waits for a person by default.">
                Not marked read-only
              </Badge>
            {/if}
          </div>
          <select
            aria-label="Declare {tool.name} as"
            disabled={unticked.has(tool.name)}
            bind:value={() => classificationOf(tool), (kind) => reclassified.set(tool.name, kind)}
          >
            <Options labels={CLASSIFICATIONS} />
          </select>
        </div>
      {/snippet}
    </LongList>
    {#if omitted.length > 0}
      <Notice tone="warning" title="Left out, because the server no longer lists them">
        <p><Untrusted text={omitted.map(({ name }) => name).join(', ')} /></p>
      </Notice>
    {/if}
    {#if query.error}
      <Notice tone="danger">{query.error.message}</Notice>
    {:else}
      <YamlBlock label="The tools of {connector.name}" yaml={query.data?.yaml} />
    {/if}
  {/if}
</Section>

<style>
  select {
    width: 8rem;
  }
</style>
