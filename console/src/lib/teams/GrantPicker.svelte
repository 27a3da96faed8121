<!-- @component Picks tool sets, whole connectors or single tools. Any other entry stays until it is removed. -->
<script lang="ts">
  import X from '@lucide/svelte/icons/x';
  import { readAll } from '#lib/api/queries.ts';
  import type { ConnectorSummary } from '#lib/api/types.ts';
  import { matches } from '#lib/format.ts';
  import ModelGrants from '#lib/models/ModelGrants.svelte';
  import Button from '#lib/ui/Button.svelte';
  import LongList from '#lib/ui/LongList.svelte';
  import SearchBox from '#lib/ui/SearchBox.svelte';
  import Untrusted from '#lib/ui/Untrusted.svelte';
  import ConnectorGrant from './ConnectorGrant.svelte';
  import { type Holder, offersFor, resourcesOf, toolSetsFor } from './grants.ts';
  import ToolSetGrants from './ToolSetGrants.svelte';

  interface Props {
    connectors: ConnectorSummary[];
    holder: Holder;
    grants: string[];
    ontoggle: (resource: string, isGranted: boolean) => void;
  }

  const { connectors, holder, grants, ontoggle }: Props = $props();
  const allToolSets = readAll('GET /api/tool-sets');
  const allModels = readAll('GET /api/models');
  let search = $state('');

  const offers = $derived(offersFor(connectors, allToolSets.data ?? [], holder));
  const toolSets = $derived(toolSetsFor(allToolSets.data ?? [], offers, holder));
  const models = $derived(
    (allModels.data ?? []).filter(({ resource }) => holder.allowance?.includes(resource) ?? true),
  );
  const granted = $derived(new Set(grants));
  const offered = $derived(
    new Set([
      ...offers.flatMap(resourcesOf),
      ...[...toolSets, ...models].map(({ resource }) => resource),
    ]),
  );
  const others = $derived([...granted].filter((grant) => !offered.has(grant)));
  const foundSets = $derived(toolSets.filter(({ id, name }) => matches(search, id, name)));
  const foundModels = $derived(models.filter(({ id }) => matches(search, id)));
  const found = $derived(
    offers.filter(
      ({ connector, tools }) =>
        matches(search, connector) || tools.some((tool) => matches(search, connector, tool)),
    ),
  );
</script>

{#if offers.length > 0}<SearchBox label="Search connectors and tools" bind:value={search} />{/if}
{#if foundModels.length > 0}<ModelGrants models={foundModels} {granted} {ontoggle} />{/if}
{#if foundSets.length > 0}<ToolSetGrants toolSets={foundSets} {granted} {ontoggle} />{/if}
<LongList
  label="Connectors"
  items={found}
  key={({ connector }) => connector}
  empty={offers.length > 0 ? 'No connector matches.' : 'There is no connector to choose from yet.'}
>
  {#snippet children(offer)}<ConnectorGrant {offer} {search} {granted} {ontoggle} />{/snippet}
</LongList>
{#if others.length > 0}
  <p class="small muted">These entries are kept too. They are not among the choices above.</p>
  <LongList label="Other entries" items={others} key={(grant) => grant} empty="">
    {#snippet children(grant)}
      <div class="row spread">
        <code><Untrusted text={grant} /></code>
        <Button
          variant="ghost"
          icon={X}
          aria-label="Remove {grant}"
          onclick={() => ontoggle(grant, false)}
        />
      </div>
    {/snippet}
  </LongList>
{/if}
