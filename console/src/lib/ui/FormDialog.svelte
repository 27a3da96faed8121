<!-- @component A dialog that is one form. It closes when its action succeeds. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import type { Action } from '../api/action.svelte.ts';
  import Dialog from './Dialog.svelte';
  import Form from './Form.svelte';

  interface Props {
    title: string;
    wide?: boolean;
    action: Action;
    submit?: string;
    variant?: 'primary' | 'danger';
    onclose: () => void;
    children: Snippet;
  }

  const { title, wide, action, submit = 'Save', variant, onclose, children }: Props = $props();

  // Held here, since an action may belong to a row that is gone by the time that this closes.
  $effect(() => {
    const shown = action;
    return () => shown.forgetError();
  });
</script>

<Dialog {title} {wide} {onclose}>
  <Form {action} {submit} {variant} ondone={onclose} oncancel={onclose}>{@render children()}</Form>
</Dialog>
