<script lang="ts">
  import GrantTick from '#lib/teams/GrantTick.svelte';
  import LongList from '#lib/ui/LongList.svelte';
  import Untrusted from '#lib/ui/Untrusted.svelte';
  import type { Model } from './model.ts';

  interface Props {
    models: Model[];
    granted: Set<string>;
    ontoggle: (resource: string, isGranted: boolean) => void;
  }

  const { models, granted, ontoggle }: Props = $props();
</script>

<LongList label="Models" items={models} key={({ id }) => id} empty="">
  {#snippet children({ id, resource, upstream_model })}
    <div class="row">
      <GrantTick {resource} {granted} {ontoggle}>{id}</GrantTick>
      <span class="small muted">Model · <Untrusted text={upstream_model} /></span>
    </div>
  {/snippet}
</LongList>
