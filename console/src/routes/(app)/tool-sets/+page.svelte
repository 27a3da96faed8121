<script lang="ts">
  import Boxes from '@lucide/svelte/icons/boxes';
  import ToolSet from '#lib/access/ToolSet.svelte';
  import { readAll } from '#lib/api/queries.ts';
  import { managesSettings } from '#lib/session.ts';
  import CodeBlock from '#lib/ui/CodeBlock.svelte';
  import EmptyState from '#lib/ui/EmptyState.svelte';
  import PageHeader from '#lib/ui/PageHeader.svelte';
  import Searchable from '#lib/ui/Searchable.svelte';

  const FEW = 3;
  const EXAMPLE = `toolSets:
  - id: support
    name: Support tools
    tools:
      - crm/lookup-customer
      - crm/create-ticket`;

  const query = readAll('GET /api/tool-sets');
</script>

<PageHeader
  title="Tool sets"
  description="Named bundles of tools, from the organization’s file. A team or an agent that follows one gets its tools as they change."
/>
<Searchable
  noun="tool set"
  {query}
  textsOf={({ id, name, tools }) => [id, name, ...tools.map(({ resource }) => resource)]}
>
  {#snippet empty()}
    <EmptyState
      icon={Boxes}
      title="No tool sets yet"
      description={managesSettings()
        ? 'Declare one like this in the organization’s file, and run sluice config:apply.'
        : 'Admins declare them in the organization’s file.'}
    />
    {#if managesSettings()}<CodeBlock label="example tool set" text={EXAMPLE} />{/if}
  {/snippet}
  {#snippet children(toolSets)}
    <div class="panel divided">
      {#each toolSets as toolSet (toolSet.id)}<ToolSet
          {toolSet}
          startsOpen={toolSets.length <= FEW}
        />{/each}
    </div>
  {/snippet}
</Searchable>
