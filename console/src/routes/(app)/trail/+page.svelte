<script lang="ts">
  import { page } from '$app/state';
  import { addressField, addressValue } from '#lib/address.ts';
  import { readPages } from '#lib/api/queries.ts';
  import { PERIODS } from '#lib/requests/filters.ts';
  import EntryList from '#lib/trail/EntryList.svelte';
  import { CHANNELS, type Entry, KINDS, OUTCOMES } from '#lib/trail/words.ts';
  import Button from '#lib/ui/Button.svelte';
  import EmptyState from '#lib/ui/EmptyState.svelte';
  import Filters from '#lib/ui/Filters.svelte';
  import Loaded from '#lib/ui/Loaded.svelte';
  import LoadMore from '#lib/ui/LoadMore.svelte';
  import Options from '#lib/ui/Options.svelte';
  import PageHeader from '#lib/ui/PageHeader.svelte';
  import SelectField from '#lib/ui/SelectField.svelte';
  import TextField from '#lib/ui/TextField.svelte';

  const HOUR_MS = 3_600_000;

  const hours = $derived(PERIODS[addressValue('period')]?.hours);
  const since = $derived(hours && new Date(Date.now() - hours * HOUR_MS).toISOString());
  const query = readPages('GET /api/trail', () => ({
    query: {
      person: addressValue('person'),
      via: addressValue('via') as Entry['actor']['via'],
      kind: addressValue('kind'),
      name: addressValue('name'),
      outcome: addressValue('outcome') as Entry['outcome'],
      since: since || undefined,
      limit: 50,
    },
  }));
</script>

<PageHeader
  title="Admin trail"
  description="Who changed what, with each field before and after. Sign-ins and refusals are here too."
>
  {#if page.url.search}<Button variant="ghost" href="/trail">Clear filters</Button>{/if}
</PageHeader>
<Filters values={[...page.url.searchParams.values()]}>
  <TextField label="Done by" placeholder="E-mail address" {...addressField('person')} />
  <SelectField label="Through" {...addressField('via')}>
    <option value="">Any</option><Options labels={CHANNELS} />
  </SelectField>
  <SelectField label="Kind" {...addressField('kind')}>
    <option value="">Any</option><Options labels={KINDS} />
  </SelectField>
  <TextField label="Name" placeholder="Any" {...addressField('name')} />
  <SelectField label="Outcome" {...addressField('outcome')}>
    <option value="">Any</option><Options labels={OUTCOMES} />
  </SelectField>
  <SelectField label="Period" {...addressField('period')}>
    <option value="">All time</option><Options labels={PERIODS} />
  </SelectField>
</Filters>
<Loaded {query}>
  {#snippet children({ items })}
    {#if items.length > 0}
      <EntryList entries={items} />
      <LoadMore {query} />
    {:else}
      <EmptyState title="No entry matches" description="A name must be written in full." />
    {/if}
  {/snippet}
</Loaded>
