<script lang="ts">
  import { addressValue, setAddressValue } from '#lib/address.ts';
  import ConnectorTable from '#lib/connectors/ConnectorTable.svelte';
  import { connectorStatus } from '#lib/labels.ts';
  import Badge from '#lib/ui/Badge.svelte';
  import Button from '#lib/ui/Button.svelte';
  import Section from '#lib/ui/Section.svelte';
  import type { Installed } from './catalog.ts';
  import ServerIcon from './ServerIcon.svelte';

  const IN_THE_ROW = 12;

  const { connectors }: { connectors: Installed[] } = $props();
  const showsAll = $derived(addressValue('installed') === 'all');

  const needsCare = (each: Installed) =>
    each.status !== null && (each.status !== 'connected' || each.tools_to_review > 0);
  const sorted = $derived(
    connectors.toSorted((a, b) => Number(needsCare(b)) - Number(needsCare(a))),
  );
</script>

<Section title="Installed">
  {#snippet actions()}
    <Button
      variant="ghost"
      aria-expanded={showsAll}
      onclick={() => setAddressValue('installed', showsAll ? '' : 'all')}
    >
      {showsAll ? 'Show less' : `Show all ${connectors.length.toLocaleString('en')}`}
    </Button>
  {/snippet}
  {#if showsAll}
    <ConnectorTable label="Installed connectors" connectors={sorted} />
  {:else}
    <ul class="row">
      {#each sorted.slice(0, IN_THE_ROW) as { name, icon, status, waits_for, tools_to_review } (name)}
        <li class="panel row">
          <ServerIcon key={icon} {name} rem={1.5} />
          {#if status}
            <a href="/connectors/{name}">{name}</a>
          {:else}
            <a href="/connectors?installed=all&q={name}">{name}</a>
          {/if}
          {#if status && status !== 'connected'}
            <Badge {...connectorStatus({ status, waits_for })} />
          {:else if status && tools_to_review > 0}
            <Badge tone="warning">{tools_to_review} to review</Badge>
          {/if}
        </li>
      {/each}
    </ul>
  {/if}
</Section>

<style>
  li {
    position: relative;
    padding: 0.4375rem 0.75rem 0.4375rem 0.5rem;
    overflow-wrap: anywhere;
  }
  li:has(a:hover) {
    background: var(--hover);
  }
  a {
    color: inherit;
    font-weight: 500;
    text-decoration: none;
  }
  a::after {
    content: '';
    position: absolute;
    inset: 0;
  }
</style>
