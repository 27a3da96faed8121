<script lang="ts">
  import SelectField from '#lib/ui/SelectField.svelte';
  import TextField from '#lib/ui/TextField.svelte';
  import type { Recipe } from './catalog.ts';

  type Field = Recipe['fields'][number];

  /** More optional fields than this are folded away. */
  const OPTIONAL_IN_VIEW = 2;

  let { fields, values = $bindable() }: { fields: Field[]; values: Record<string, string> } =
    $props();
  const isNeeded = (field: Field) => field.required && field.default === null;
  const optional = $derived(fields.filter((field) => !isNeeded(field)));
</script>

{#snippet inputs(shown: Field[])}
  {#each shown as field (field.name)}
    {const { name, choices } = $derived(field)}
    {const common = $derived({
      label: (name === 'token' ? 'Token' : name) + (isNeeded(field) ? '' : ' (optional)'),
      hint: field.description ?? undefined,
      required: isNeeded(field),
    })}
    {#if choices}
      <SelectField {...common} bind:value={values[name]}>
        <option value="">{field.default ? `Default: ${field.default}` : 'Not set'}</option>
        {#each new Set(choices) as choice (choice)}<option>{choice}</option>{/each}
      </SelectField>
    {:else}
      <TextField
        {...common}
        type={field.secret ? 'password' : 'text'}
        placeholder={field.secret ? 'Kept in the vault' : field.default}
        bind:value={values[name]}
      />
    {/if}
  {/each}
{/snippet}

{@render inputs(fields.filter(isNeeded))}
{#if optional.length > OPTIONAL_IN_VIEW}
  <details>
    <summary>{optional.length} optional settings</summary>
    <div class="stack">{@render inputs(optional)}</div>
  </details>
{:else}
  {@render inputs(optional)}
{/if}

<style>
  details > div {
    margin-top: 0.75rem;
  }
</style>
