<script lang="ts">
  import { goto } from '$app/navigation';
  import { addressValue, setAddressValue } from '#lib/address.ts';
  import Options from '#lib/ui/Options.svelte';
  import SelectField from '#lib/ui/SelectField.svelte';
  import TextField from '#lib/ui/TextField.svelte';
  import { PERIODS } from './filters.ts';

  const CUSTOM = 'custom';
  const ENDS = { since: 'From', until: 'Until' };

  /** The period when the address names none. Empty means all time. */
  const { fallback }: { fallback: string } = $props();
  const isCustom = $derived(addressValue('since') !== '' || addressValue('until') !== '');

  function choose(period: string) {
    const url = new URL(location.href);
    const hours = PERIODS[addressValue('period')]?.hours ?? 24;
    for (const name of ['period', ...Object.keys(ENDS)]) url.searchParams.delete(name);
    if (period === CUSTOM)
      url.searchParams.set('since', new Date(Date.now() - hours * 3_600_000).toISOString());
    else if (period) url.searchParams.set('period', period);
    void goto(url, { replace: true, reset: false });
  }

  /** The address holds UTC, so that it means the same to whoever is sent it. */
  function localTime(moment: string): string {
    const at = new Date(moment);
    const local = new Date(at.getTime() - at.getTimezoneOffset() * 60_000);
    return local.toJSON()?.slice(0, 16) ?? '';
  }
</script>

<SelectField
  label="Period"
  value={isCustom ? CUSTOM : addressValue('period') || fallback}
  onchange={({ currentTarget }) => choose(currentTarget.value)}
>
  {#if !fallback}<option value="">All time</option>{/if}
  <Options labels={PERIODS} />
  <option value={CUSTOM}>Custom</option>
</SelectField>
{#if isCustom}
  <div class="columns">
    {#each Object.entries(ENDS) as [name, label] (name)}
      <TextField
        {label}
        type="datetime-local"
        value={localTime(addressValue(name))}
        onblur={({ currentTarget: { value } }) => {
          if (value !== localTime(addressValue(name)))
            setAddressValue(name, new Date(value).toJSON() ?? '');
        }}
        onkeydown={({ key, currentTarget }) => key === 'Enter' && currentTarget.blur()}
      />
    {/each}
  </div>
{/if}

<style>
  div {
    grid-column: 1 / -1;
    max-width: 30rem;
    gap: 0.75rem;
  }
</style>
