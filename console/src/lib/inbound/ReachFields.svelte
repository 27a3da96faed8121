<script lang="ts">
  import { EVERYTHING } from '#lib/agents/settings.ts';
  import { readAll } from '#lib/api/queries.ts';
  import GrantPicker from '#lib/teams/GrantPicker.svelte';
  import { type Holder, offersFor, withGrant } from '#lib/teams/grants.ts';
  import Loaded from '#lib/ui/Loaded.svelte';

  const MOST_NAMED = 12;

  let { policy = $bindable(), holder }: { policy: string[]; holder: Holder } = $props();
  const connectors = readAll('GET /api/connectors');
  const toolSets = readAll('GET /api/tool-sets');
  const hasEverything = $derived(policy.includes(EVERYTHING));
  const names = $derived(
    offersFor(connectors.data ?? [], toolSets.data ?? [], holder).map(({ connector }) => connector),
  );
</script>

<fieldset class="stack tight">
  <legend>It may use</legend>
  <label class="choice">
    <input
      type="radio"
      name="policy"
      checked={hasEverything}
      onchange={() => (policy = [EVERYTHING])}
    />All that the team is allowed, and my personal connectors
  </label>
  <label class="choice">
    <input type="radio" name="policy" checked={!hasEverything} onchange={() => (policy = [])} />Only
    the connectors and tools that I choose
  </label>
  <Loaded query={connectors}>
    {#snippet children(all)}
      {#if hasEverything}
        <p class="small muted">
          Today it would reach {names.slice(0, MOST_NAMED).join(', ') || 'nothing'}{names.length >
          MOST_NAMED
            ? ` and ${names.length - MOST_NAMED} more`
            : ''}. What is added later counts too.
        </p>
      {:else}
        <GrantPicker
          connectors={all}
          {holder}
          grants={policy}
          ontoggle={(resource, isGranted) => (policy = withGrant(policy, resource, isGranted))}
        />
      {/if}
    {/snippet}
  </Loaded>
</fieldset>
