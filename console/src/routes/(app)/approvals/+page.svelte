<script lang="ts">
  import { addressValue, setAddressValue } from '#lib/address.ts';
  import History from '#lib/approvals/History.svelte';
  import Queue from '#lib/approvals/Queue.svelte';
  import PageHeader from '#lib/ui/PageHeader.svelte';
  import Segments from '#lib/ui/Segments.svelte';

  const VIEWS = { waiting: { label: 'Waiting' }, history: { label: 'History' } };
  const view = $derived(addressValue('view') === 'history' ? 'history' : 'waiting');
</script>

<PageHeader
  title="Approvals"
  description="A call here runs only if a person approves it, and then only once."
>
  <Segments
    label="View"
    labels={VIEWS}
    bind:value={() => view, (chosen) => setAddressValue('view', chosen)}
  />
</PageHeader>
{#if view === 'history'}<History />{:else}<Queue />{/if}
