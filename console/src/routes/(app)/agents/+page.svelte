<script lang="ts">
  import Plus from '@lucide/svelte/icons/plus';
  import { AddressSearch } from '#lib/address.svelte.ts';
  import AgentList from '#lib/agents/AgentList.svelte';
  import Button from '#lib/ui/Button.svelte';
  import PageHeader from '#lib/ui/PageHeader.svelte';
  import SearchBox from '#lib/ui/SearchBox.svelte';

  const search = new AddressSearch();
</script>

<PageHeader
  title="Agents"
  description="An agent holds a key, and calls only what its policy and its team allow."
>
  <Button variant="primary" icon={Plus} href="/add-agent">New agent</Button>
</PageHeader>
<div class="stack">
  <SearchBox label="Search agents" bind:value={search.text} />
  <AgentList search={search.text.trim()} />
</div>
