<!-- @component Picks tool sets, whole connectors or single tools. Any other entry stays until it is removed. -->
<script lang="ts">
  import X from '@lucide/svelte/icons/x';
  import { untrack } from 'svelte';
  import { readAll } from '#lib/api/queries.ts';
  import type { ConnectorSummary } from '#lib/api/types.ts';
  import { count, matches } from '#lib/format.ts';
  import Button from '#lib/ui/Button.svelte';
  import LongList from '#lib/ui/LongList.svelte';
  import SearchBox from '#lib/ui/SearchBox.svelte';
  import Untrusted from '#lib/ui/Untrusted.svelte';
  import ConnectorGrant from './ConnectorGrant.svelte';
  import GrantGroup from './GrantGroup.svelte';
  import { type Holder, offersFor, resourcesOf, toolSetsFor } from './grants.ts';
  import GrantTick from './GrantTick.svelte';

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
  // Not as they are now, or a row would jump away from under its tick.
  const atFirst = new Set(untrack(() => grants));
  const resourceOf = ({ resource }: { resource: string }) => resource;
  const wasGranted = (one: { resource: string }) => atFirst.has(one.resource);

  const offers = $derived(offersFor(connectors, allToolSets.data ?? [], holder));
  const toolSets = $derived(toolSetsFor(allToolSets.data ?? [], offers, holder));
  const models = $derived(
    (allModels.data ?? []).filter(({ resource }) => holder.allowance?.includes(resource) ?? true),
  );
  const granted = $derived(new Set(grants));
  const offered = $derived(
    new Set([...offers.flatMap(resourcesOf), ...[...toolSets, ...models].map(resourceOf)]),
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
<GrantGroup
  label="Connectors"
  items={found}
  key={({ connector }) => connector}
  comesFirst={(offer) => resourcesOf(offer).some((resource) => atFirst.has(resource))}
>
  {#snippet children(offer)}<ConnectorGrant {offer} {search} {granted} {ontoggle} />{/snippet}
</GrantGroup>
<GrantGroup label="Tool sets" items={foundSets} key={resourceOf} comesFirst={wasGranted}>
  {#snippet children({ name, resource, tools })}
    <GrantTick
      {name}
      note="{count(tools.length, 'tool')}, and any added later"
      {resource}
      {granted}
      {ontoggle}
    />
  {/snippet}
</GrantGroup>
<GrantGroup label="Models" items={foundModels} key={resourceOf} comesFirst={wasGranted}>
  {#snippet children({ id, resource, upstream_model })}
    <GrantTick name={id} note={upstream_model} {resource} {granted} {ontoggle} />
  {/snippet}
</GrantGroup>
{#if found.length + foundSets.length + foundModels.length === 0}
  <p class="panel padded muted">
    {search ? 'Nothing matches.' : 'There is no connector to choose from yet.'}
  </p>
{/if}
{#if others.length > 0}
  <p class="small muted">These entries are kept too. They are not among the choices above.</p>
  <LongList label="Other entries" items={others} key={(grant) => grant}>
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
