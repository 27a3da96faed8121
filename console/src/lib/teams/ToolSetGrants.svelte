<script lang="ts">
  import { count } from '#lib/format.ts';
  import LongList from '#lib/ui/LongList.svelte';
  import Untrusted from '#lib/ui/Untrusted.svelte';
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
      <label class="choice">
        <input
          type="checkbox"
          checked={granted.has(resource)}
          onchange={(event) => ontoggle(resource, event.currentTarget.checked)}
        />
        <strong><Untrusted text={name} /></strong>
      </label>
      <span class="small muted">
        Tool set of {count(tools.length, 'tool')}, and any added to it later
      </span>
    </div>
  {/snippet}
</LongList>
