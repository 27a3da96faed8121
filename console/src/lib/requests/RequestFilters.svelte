<script lang="ts">
  import { addressField } from '#lib/address.ts';
  import { OUTCOMES } from '#lib/labels.ts';
  import Filters from '#lib/ui/Filters.svelte';
  import Options from '#lib/ui/Options.svelte';
  import SelectField from '#lib/ui/SelectField.svelte';
  import TextField from '#lib/ui/TextField.svelte';
  import { filtersInAddress } from './filters.ts';
  import PeriodFields from './PeriodFields.svelte';

  /** The overview has every outcome, and always a period. */
  const { forOverview = false }: { forOverview?: boolean } = $props();
</script>

<Filters values={Object.values(filtersInAddress())}>
  <TextField label="Agent" placeholder="Any" {...addressField('agent')} />
  <TextField label="Team" placeholder="Any" {...addressField('team')} />
  <TextField label="Connector" placeholder="Any" {...addressField('connector')} />
  <TextField label="Resource" placeholder="connector/tool" {...addressField('resource')} />
  {#if !forOverview}
    <SelectField label="Outcome" {...addressField('outcome')}>
      <option value="">Any</option><Options labels={OUTCOMES} />
    </SelectField>
    <TextField label="Code" placeholder="Any" {...addressField('error_code')} />
  {/if}
  <PeriodFields fallback={forOverview ? '24h' : ''} />
</Filters>
