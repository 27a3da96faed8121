<script lang="ts">
  import type { ApiError } from '#lib/api/client.ts';
  import Options from '#lib/ui/Options.svelte';
  import SelectField from '#lib/ui/SelectField.svelte';
  import TextField from '#lib/ui/TextField.svelte';
  import { MICROS, PERIODS, type SpendCap } from './limits.ts';

  let { cap = $bindable(), error }: { cap: SpendCap | null; error?: ApiError } = $props();
  let amount = $state(cap && cap.micros / MICROS);
  let per = $state(cap?.per ?? 'month');

  function update() {
    cap = amount === null ? null : { micros: Math.round(amount * MICROS), per };
  }
</script>

<div class="columns">
  <TextField
    label="Spend cap in $"
    type="number"
    min="0"
    step="any"
    placeholder="No cap"
    hint="Under a cap, a tool that has no price is refused."
    error={error?.fields['spend_cap.micros']}
    bind:value={() => amount, (typed) => ((amount = typed), update())}
  />
  <SelectField
    label="Cap period"
    hint="A calendar day or month, in UTC."
    disabled={amount === null}
    bind:value={() => per, (chosen) => ((per = chosen), update())}
  >
    <Options labels={PERIODS} />
  </SelectField>
</div>
