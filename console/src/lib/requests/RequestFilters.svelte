<script lang="ts">
  import { addressValue, setAddressValue } from '#lib/address.ts';
  import { OUTCOMES } from '#lib/labels.ts';
  import Options from '#lib/ui/Options.svelte';
  import SelectField from '#lib/ui/SelectField.svelte';
  import TextField from '#lib/ui/TextField.svelte';
  import PeriodFields from './PeriodFields.svelte';

  /** The overview has every outcome, and always a period. */
  const { forOverview = false }: { forOverview?: boolean } = $props();

  const filter = (name: string) => ({
    value: addressValue(name),
    onchange: (event: { currentTarget: { value: string } }) =>
      setAddressValue(name, event.currentTarget.value.trim()),
  });
</script>

<search class="small">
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
</style>
