<script lang="ts">
  import type { Snippet } from 'svelte';
  import type { Action } from '../api/action.svelte.ts';
  import Button from './Button.svelte';
  import Notice from './Notice.svelte';
  import { holdsWork } from './unsaved.svelte.ts';

  interface Props {
    action: Action;
    /** The words on its button. */
    submit: string;
    variant?: 'primary' | 'secondary' | 'danger';
    disabled?: boolean;
    /** Whether leaving would lose work. Left out, it would once anything is entered. */
    unsaved?: boolean;
    ondone?: () => void;
    oncancel?: () => void;
    children: Snippet;
  }

  const {
    action,
    submit,
    variant = 'primary',
    disabled,
    unsaved,
    ondone,
    oncancel,
    children,
  }: Props = $props();
  let form = $state<HTMLFormElement>();
  let isEdited = false;

  function oninput({ target }: Event) {
    isEdited ||= !(target instanceof HTMLInputElement && target.type === 'search');
  }

  async function onsubmit(event: SubmitEvent) {
    event.preventDefault();
    if (!(await action.run()))
      return form?.querySelector<HTMLElement>('[aria-invalid="true"]')?.focus();
    isEdited = false;
    ondone?.();
  }
</script>

<form
  class="stack"
  {onsubmit}
  {oninput}
  bind:this={form}
  {@attach holdsWork(() => !action.pending && (unsaved ?? isEdited))}
>
  {@render children()}
  {#if action.error}<Notice tone="danger">{action.error.message}</Notice>{/if}
  <div class={['row', { unsaved }]}>
    <Button type="submit" {variant} {disabled} busy={action.pending}>{submit}</Button>
    {#if oncancel}<Button variant="ghost" onclick={oncancel}>Cancel</Button>{/if}
  </div>
</form>

<style>
  /* Under a long form, the button would be out of sight. */
  .unsaved {
    position: sticky;
    bottom: 0;
    margin-block: -0.5rem;
    padding-block: 0.5rem;
    background: var(--surface);
  }
</style>
