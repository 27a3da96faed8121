<!-- @component Open for as long as it is rendered, so what is typed in it starts fresh each time. -->
<script lang="ts">
  import X from '@lucide/svelte/icons/x';
  import type { Snippet } from 'svelte';
  import { on } from 'svelte/events';
  import Button from './Button.svelte';
  import { hasUnsavedWork, loss } from './unsaved.svelte.ts';

  const {
    title,
    wide = false,
    onclose,
    children,
  }: { title: string; wide?: boolean; onclose: () => void; children: Snippet } = $props();
  const id = $props.id();
  let element = $state<HTMLDialogElement>();

  function open(dialog: HTMLDialogElement) {
    const opener = document.activeElement;
    dialog.showModal();
    dialog.querySelector('input')?.focus();
    const stopListening = on(dialog, 'close', () => onclose());
    return () => {
      // The event comes late, and would close whichever dialog has been opened since.
      stopListening();
      dialog.close();
      if (opener instanceof HTMLElement) opener.focus();
    };
  }

  function dismiss() {
    if (hasUnsavedWork(element)) loss.proceed = onclose;
    else onclose();
  }

  // The key, and not `cancel`: a browser lets a page refuse only every second one of those.
  function onkeydown(event: KeyboardEvent) {
    if (event.key !== 'Escape' || event.defaultPrevented || event.isComposing) return;
    event.preventDefault();
    dismiss();
  }
</script>

<dialog
  class={['panel', { wide }]}
  aria-labelledby={id}
  {onkeydown}
  bind:this={element}
  {@attach open}
>
  <div class="stack">
    <div class="title">
      <h2 {id}>{title}</h2>
      <Button variant="ghost" icon={X} aria-label="Close" onclick={dismiss} />
    </div>
    {@render children()}
  </div>
</dialog>

<style>
  dialog {
    width: 30rem;
    max-width: calc(100vw - 1.5rem);
    max-height: 84dvh;
    margin-top: 8dvh;
    padding: 1rem 1.25rem 1.25rem;
    color: inherit;
    white-space: normal;
    box-shadow: var(--shadow-floating);
  }
  .wide {
    width: 46rem;
  }
  dialog::backdrop {
    background: rgb(8 10 14 / 0.5);
  }
  .title {
    display: flex;
    align-items: center;
    justify-content: space-between;
    gap: 1rem;
    overflow-wrap: anywhere;
  }
</style>
