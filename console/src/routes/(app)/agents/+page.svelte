<script lang="ts">
  import Plus from '@lucide/svelte/icons/plus';
  import { AddressSearch } from '#lib/address.svelte.ts';
  import AgentList from '#lib/agents/AgentList.svelte';
  import { read } from '#lib/api/queries.ts';
  import Button from '#lib/ui/Button.svelte';
  import PageHeader from '#lib/ui/PageHeader.svelte';
  import SearchBox from '#lib/ui/SearchBox.svelte';

  const search = new AddressSearch();
  const all = read('GET /api/agents', () => ({ query: { limit: 1 } }));
</script>

<PageHeader
  title="Agents"
  description="An agent holds a key, and calls only what its policy and its team allow."
>
  <Button variant="primary" icon={Plus} href="/add-agent">New agent</Button>
</PageHeader>
<div class="stack">
  {#if search.text || all.data?.total !== 0}<SearchBox
      label="Search agents"
      bind:value={search.text}
    />{/if}
  <AgentList search={search.text.trim()} />
</div>
