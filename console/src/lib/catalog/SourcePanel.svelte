<script lang="ts">
  import { count } from '#lib/format.ts';
  import Badge from '#lib/ui/Badge.svelte';
  import Button from '#lib/ui/Button.svelte';
  import Fact from '#lib/ui/Fact.svelte';
  import Facts from '#lib/ui/Facts.svelte';
  import Notice from '#lib/ui/Notice.svelte';
  import Section from '#lib/ui/Section.svelte';
  import Table from '#lib/ui/Table.svelte';
  import Time from '#lib/ui/Time.svelte';
  import Untrusted from '#lib/ui/Untrusted.svelte';
  import { type Source, SOURCE_STATUSES, SOURCES } from './catalog.ts';
  import LeftOutDialog from './LeftOutDialog.svelte';

  const { source }: { source: Source } = $props();
  const { label, description } = $derived(SOURCES[source.name]);
  let opened = $state.raw<Source['left_out'][number]>();
</script>

<div class="panel padded">
  <Section title={label} {description}>
    {#snippet actions()}<Badge {...SOURCE_STATUSES[source.status]} />{/snippet}
    {#if source.failure}
      <Notice tone="warning" title="The last sync failed">
        {source.failure.message}
        {#if source.synced_at}The catalog keeps what the sync before it found.{/if}
      </Notice>
    {/if}
    {#if source.status !== 'off'}
      <Facts>
        {#if source.address}
          <Fact label="Address"><code><Untrusted text={source.address} /></code></Fact>
          <Fact label="Synced">
            {#if source.synced_at}<Time at={source.synced_at} />{:else}Never{/if}
          </Fact>
        {/if}
        <Fact label="Listed">{count(source.listed, 'server')}</Fact>
        {#if source.progress}
          <Fact label="This sync">
            {source.progress.read.toLocaleString('en')} read,
            {source.progress.to_probe.toLocaleString('en')} still to probe
          </Fact>
        {/if}
      </Facts>
    {/if}
    {#if source.left_out.length > 0}
      <Table label="Left out of the {label}">
        {#snippet head()}<th>Left out</th><th class="amount">Entries</th>{/snippet}
        {#each source.left_out as group (group.reason)}
          <tr>
            <td>{group.label}</td>
            <td class="amount">
              <Button variant="ghost" onclick={() => (opened = group)}>
                Show {group.count.toLocaleString('en')}
                <span class="visually-hidden">: {group.label}</span>
              </Button>
            </td>
          </tr>
        {/each}
      </Table>
    {/if}
  </Section>
</div>
{#if opened}
  <LeftOutDialog source={source.name} group={opened} onclose={() => (opened = undefined)} />
{/if}

<style>
  .panel > :global(section > :first-child) {
    flex-wrap: nowrap;
    align-items: start;
  }
  .amount {
    position: relative;
    text-align: right;
  }
  td {
    padding-block: 0.25rem;
  }
</style>
