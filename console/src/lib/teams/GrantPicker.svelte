<!-- @component Picks whole connectors or single tools. Any other entry stays until it is removed. -->
<script lang="ts">
  import X from '@lucide/svelte/icons/x';
  import { matches } from '#lib/format.ts';
  import Button from '#lib/ui/Button.svelte';
  import LongList from '#lib/ui/LongList.svelte';
  import SearchBox from '#lib/ui/SearchBox.svelte';
  import Untrusted from '#lib/ui/Untrusted.svelte';
  import ConnectorGrant from './ConnectorGrant.svelte';
  import { type Offer, oneTool, wholeConnector } from './grants.ts';

  interface Props {
    offers: Offer[];
    grants: string[];
    ontoggle: (resource: string, isGranted: boolean) => void;
  }

  const { offers, grants, ontoggle }: Props = $props();
  let search = $state('');

  const granted = $derived(new Set(grants));
  const offered = $derived(
    new Set(
      offers.flatMap(({ connector, tools }) => [
        wholeConnector(connector),
        ...tools.map((tool) => oneTool(connector, tool)),
      ]),
    ),
  );
  const others = $derived([...granted].filter((grant) => !offered.has(grant)));
  const found = $derived(
    offers.filter(
      ({ connector, tools }) =>
        matches(search, connector) || tools.some((tool) => matches(search, connector, tool)),
    ),
  );
</script>

{#if offers.length > 0}<SearchBox label="Search connectors and tools" bind:value={search} />{/if}
<LongList
  label="Connectors"
  items={found}
  key={({ connector }) => connector}
  empty={offers.length > 0 ? 'Nothing matches.' : 'There is no connector to choose from yet.'}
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
