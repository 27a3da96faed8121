<script lang="ts">
  import type { Snippet } from 'svelte';

  interface Props {
    label: string;
    hint?: string;
    error?: string;
    /** Given the attributes that tie the control to its label, hint and error. */
    children: Snippet<[{ id: string; 'aria-describedby'?: string; 'aria-invalid': boolean }]>;
  }

  const { label, hint, error, children }: Props = $props();
  const id = $props.id();
  const note = $derived(error ?? hint);
</script>

<div class="stack tight">
  <label for={id}>{label}</label>
  {@render children({ id, 'aria-describedby': note && `${id}-note`, 'aria-invalid': !!error })}
  {#if note}<p id="{id}-note" class={['small', error ? 'error' : 'muted']}>{note}</p>{/if}
</div>

<style>
  label {
    font-weight: 500;
  }
  .error {
    color: var(--danger);
  }
</style>
