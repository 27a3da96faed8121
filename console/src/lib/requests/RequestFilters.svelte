<script lang="ts">
  import { addressValue, setAddressValue } from '#lib/address.ts';
  import { OUTCOMES } from '#lib/labels.ts';
  import Options from '#lib/ui/Options.svelte';
  import SelectField from '#lib/ui/SelectField.svelte';
  import TextField from '#lib/ui/TextField.svelte';
  import { PERIODS } from './filters.ts';

  const filter = (name: string) => ({
    value: addressValue(name),
    onchange: (event: { currentTarget: { value: string } }) =>
      setAddressValue(name, event.currentTarget.value.trim()),
  });
</script>

<search class="small">
  <TextField label="Agent" placeholder="Any" {...filter('agent')} />
  <TextField label="Team" placeholder="Any" {...filter('team')} />
  <TextField label="Resource" placeholder="connector/tool" {...filter('resource')} />
  <SelectField label="Outcome" {...filter('outcome')}>
    <option value="">Any</option><Options labels={OUTCOMES} />
  </SelectField>
  <SelectField label="Period" {...filter('period')}>
    <option value="">All time</option><Options labels={PERIODS} />
  </SelectField>
</search>

<style>
  search {
    display: grid;
    grid-template-columns: repeat(auto-fit, minmax(8.5rem, 1fr));
    gap: 0.75rem;
  }
</style>
