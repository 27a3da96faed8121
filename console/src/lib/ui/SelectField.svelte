<script lang="ts">
  import type { HTMLSelectAttributes } from 'svelte/elements';
  import Field from './Field.svelte';

  interface Props extends HTMLSelectAttributes {
    label: string;
    hint?: string;
    error?: string;
  }

  let { label, hint, error, value = $bindable(), children: options, ...rest }: Props = $props();
</script>

<Field {label} {hint} {error}>
  {#snippet children(control)}
    <select {...control} {...rest} bind:value>{@render options?.()}</select>
  {/snippet}
</Field>
