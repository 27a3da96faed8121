<script lang="ts">
  import type { HTMLInputAttributes } from 'svelte/elements';
  import Field from './Field.svelte';

  interface Props extends HTMLInputAttributes {
    label: string;
    hint?: string;
    error?: string;
  }

  let { label, hint, error, value = $bindable(), ...rest }: Props = $props();
</script>

<Field {label} {hint} {error}>
  {#snippet children(control)}
    <input
      autocomplete="off"
      autocapitalize="off"
      spellcheck="false"
      {...control}
      {...rest}
      bind:value
    />
  {/snippet}
</Field>
