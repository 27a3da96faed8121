<script lang="ts">
  import Braces from '@lucide/svelte/icons/braces';
  import { matches, prettyJson } from '#lib/format.ts';
  import { managesSettings } from '#lib/session.ts';
  import Badge from '#lib/ui/Badge.svelte';
  import Button from '#lib/ui/Button.svelte';
  import CodeBlock from '#lib/ui/CodeBlock.svelte';
  import Dialog from '#lib/ui/Dialog.svelte';
  import LongList from '#lib/ui/LongList.svelte';
  import SearchBox from '#lib/ui/SearchBox.svelte';
  import Untrusted from '#lib/ui/Untrusted.svelte';
  import KindBadges from './KindBadges.svelte';
  import KindFields from './KindFields.svelte';
  import type { Tick } from './ticks.ts';
  import ToolWords from './ToolWords.svelte';

  let { ticks = $bindable() }: { ticks: Tick[] } = $props();
  let search = $state('');
  let opened = $state.raw<Tick['tool']>();
  const found = $derived(
    ticks
      .filter(({ tool }) => matches(search, tool.name, tool.title, tool.description))
      .toSorted((a, b) => Number(b.changed) - Number(a.changed)),
  );

  function change(changed: Tick[], fields: Partial<Tick>) {
    const chosen = new Set(changed);
    ticks = ticks.map((tick) => (chosen.has(tick) ? { ...tick, ...fields } : tick));
  }
</script>

<div class="row">
  <SearchBox label="Search tools" bind:value={search} />
  <Button
    onclick={() =>
      change(
        found.filter(({ tool }) => tool.ticked),
        { ticked: true },
      )}
  >
    Tick all but destructive
  </Button>
  <Button onclick={() => change(found, { ticked: false })}>Untick all</Button>
  <span class="small muted">
    {ticks.filter(({ ticked }) => ticked).length} of {ticks.length} ticked
  </span>
</div>
<LongList
  label="Tools"
  items={found}
  key={({ tool }) => tool.name}
  empty={search ? 'No tool matches.' : 'The server lists no tools.'}
>
  {#snippet children(tick)}
    {const { tool, kind } = $derived(tick)}
    <div class="row">
      <div class="words">
        <div class="row tight">
          <label class="choice">
            <input
              type="checkbox"
              disabled={!kind}
              bind:checked={() => tick.ticked, (ticked) => change([tick], { ticked })}
            />
            <strong><Untrusted text={tool.name} /></strong>
          </label>
          {#if tool.destructive}<Badge tone="danger">Destructive</Badge>{/if}
          {#if tool.fault}<Badge tone="danger">Invalid</Badge>{/if}
          {#if tick.changed}<Badge tone="warning">Changed since the last test</Badge>{/if}
        </div>
        <div class="indented"><ToolWords {tool} /></div>
      </div>
      {#if kind}
        {#if managesSettings()}<KindFields
            tool={tool.name}
            disabled={!tick.ticked}
            bind:kind={() => kind, (kind) => change([tick], { kind })}
          />{:else}<KindBadges {kind} />{/if}
        <Button
          variant="ghost"
          icon={Braces}
          aria-label="Definition of {tool.name}"
          title="Definition"
          onclick={() => (opened = tool)}
        />
      {/if}
    </div>
  {/snippet}
</LongList>
{#if opened}
  <Dialog title="Tool definition" wide onclose={() => (opened = undefined)}>
    <CodeBlock label="definition" text={prettyJson(opened.definition)} />
  </Dialog>
{/if}

<style>
  .words {
    flex: 1 1 18rem;
    min-width: 0;
  }
  .indented {
    padding-left: 1.5rem;
  }
</style>
