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

  function close() {
    action.forgetError();
    onclose();
  }
</script>

<Dialog {title} {wide} onclose={close}>
  <Form {action} {submit} {variant} ondone={close} oncancel={close}>{@render children()}</Form>
</Dialog>
