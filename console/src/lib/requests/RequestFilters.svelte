<script lang="ts">
  import ListFilter from '@lucide/svelte/icons/list-filter';
  import { addressValue, setAddressValue } from '#lib/address.ts';
  import { OUTCOMES } from '#lib/labels.ts';
  import Button from '#lib/ui/Button.svelte';
  import Options from '#lib/ui/Options.svelte';
  import SelectField from '#lib/ui/SelectField.svelte';
  import TextField from '#lib/ui/TextField.svelte';
  import { filtersInAddress } from './filters.ts';
  import PeriodFields from './PeriodFields.svelte';

  /** The overview has every outcome, and always a period. */
  const { forOverview = false }: { forOverview?: boolean } = $props();

  let isUnfolded = $state(false);
  const inUse = $derived(Object.values(filtersInAddress()).filter(Boolean).length);

  const filter = (name: string) => ({
    value: addressValue(name),
    onchange: (event: { currentTarget: { value: string } }) =>
      setAddressValue(name, event.currentTarget.value.trim()),
  });
</script>

<div class="narrow-only">
  <Button icon={ListFilter} aria-expanded={isUnfolded} onclick={() => (isUnfolded = !isUnfolded)}>
    Filters{inUse > 0 ? ` (${inUse})` : ''}
  </Button>
</div>
<search class={['small', { folded: !isUnfolded }]}>
  <TextField label="Agent" placeholder="Any" {...filter('agent')} />
  <TextField label="Team" placeholder="Any" {...filter('team')} />
  <TextField label="Connector" placeholder="Any" {...filter('connector')} />
  <TextField label="Resource" placeholder="connector/tool" {...filter('resource')} />
  {#if !forOverview}
    <SelectField label="Outcome" {...filter('outcome')}>
      <option value="">Any</option><Options labels={OUTCOMES} />
    </SelectField>
    <TextField label="Code" placeholder="Any" {...filter('error_code')} />
  {/if}
  <PeriodFields fallback={forOverview ? '24h' : ''} />
</search>

<style>
  search {
    display: grid;
    grid-template-columns: repeat(auto-fit, minmax(7.5rem, 1fr));
    gap: 0.75rem;
  }

  @media (width < 48rem) {
    .folded {
      display: none;
    }
  }
</style>
