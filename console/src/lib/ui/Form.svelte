<script lang="ts">
  import type { Snippet } from 'svelte';
  import type { Action } from '../api/action.svelte.ts';
  import Button from './Button.svelte';
  import Notice from './Notice.svelte';

  interface Props {
    action: Action;
    /** The words on its button. */
    submit: string;
    variant?: 'primary' | 'secondary' | 'danger';
    disabled?: boolean;
    ondone?: () => void;
    oncancel?: () => void;
    children: Snippet;
  }

  const {
    action,
    submit,
    variant = 'primary',
    disabled,
    ondone,
    oncancel,
    children,
  }: Props = $props();
  let form = $state<HTMLFormElement>();

  async function onsubmit(event: SubmitEvent) {
    event.preventDefault();
    if (await action.run()) ondone?.();
    else form?.querySelector<HTMLElement>('[aria-invalid="true"]')?.focus();
  }
</script>

<form class="stack" {onsubmit} bind:this={form}>
  {@render children()}
  {#if action.error}<Notice tone="danger">{action.error.message}</Notice>{/if}
  <div class="row">
    <Button type="submit" {variant} {disabled} busy={action.pending}>{submit}</Button>
    {#if oncancel}<Button variant="ghost" onclick={oncancel}>Cancel</Button>{/if}
  </div>
</form>
