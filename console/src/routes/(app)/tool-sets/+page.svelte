<script lang="ts">
  import Boxes from '@lucide/svelte/icons/boxes';
  import ToolSet from '#lib/access/ToolSet.svelte';
  import { readAll } from '#lib/api/queries.ts';
  import { matches } from '#lib/format.ts';
  import { managesSettings } from '#lib/session.ts';
  import CodeBlock from '#lib/ui/CodeBlock.svelte';
  import EmptyState from '#lib/ui/EmptyState.svelte';
  import Loaded from '#lib/ui/Loaded.svelte';
  import PageHeader from '#lib/ui/PageHeader.svelte';
  import SearchBox from '#lib/ui/SearchBox.svelte';

  const EXAMPLE = `toolSets:
  - id: support
    name: Support tools
    tools:
      - crm/lookup-customer
      - crm/create-ticket`;

  const query = readAll('GET /api/tool-sets');
  let search = $state('');
  const found = $derived(
    (query.data ?? []).filter(({ id, name, tools }) =>
      matches(search, id, name, tools.map(({ resource }) => resource).join(' ')),
    ),
  );
</script>

<PageHeader
  title="Tool sets"
  description="Named bundles of tools, from the organization’s file. A team or an agent that follows one gets its tools as they change."
>
  {#if query.data?.length}<SearchBox label="Search tool sets" bind:value={search} />{/if}
</PageHeader>
<Loaded {query}>
  {#snippet children(all)}
    {#if all.length === 0}
      <EmptyState
        icon={Boxes}
        title="No tool sets yet"
        description={managesSettings()
          ? 'Declare one like this in the organization’s file, and run sluice config:apply.'
          : 'Admins declare them in the organization’s file.'}
      />
      {#if managesSettings()}<CodeBlock label="example tool set" text={EXAMPLE} />{/if}
    {:else}
      {#each found as toolSet (toolSet.id)}
        <ToolSet {toolSet} />
      {:else}
        <EmptyState title="No tool set matches" />
      {/each}
    {/if}
  {/snippet}
</Loaded>
