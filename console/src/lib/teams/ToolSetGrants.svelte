<script lang="ts">
  import { count } from '#lib/format.ts';
  import LongList from '#lib/ui/LongList.svelte';
  import Untrusted from '#lib/ui/Untrusted.svelte';
  import GrantTick from './GrantTick.svelte';
  import type { ToolSet } from './grants.ts';

  interface Props {
    toolSets: ToolSet[];
    granted: Set<string>;
    ontoggle: (resource: string, isGranted: boolean) => void;
  }

  const { toolSets, granted, ontoggle }: Props = $props();
</script>

<LongList label="Tool sets" items={toolSets} key={({ id }) => id} empty="">
  {#snippet children({ name, resource, tools })}
    <div class="row">
      <GrantTick {resource} {granted} {ontoggle}><Untrusted text={name} /></GrantTick>
      <span class="small muted">
        Tool set of {count(tools.length, 'tool')}, and any added to it later
      </span>
    </div>
  {/snippet}
</LongList>
