<!-- @component A button that asks before it does something that cannot be undone. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import { Action } from '../api/action.svelte.ts';
  import Button from './Button.svelte';
  import Dialog from './Dialog.svelte';
  import Form from './Form.svelte';
  import type { Icon } from './types.ts';

  interface Props {
    label: string;
    icon?: Icon;
    question: string;
    onconfirm: () => Promise<unknown>;
    children: Snippet;
  }

  const { label, icon, question, onconfirm, children }: Props = $props();
  let action = $state<Action>();
  const close = () => (action = undefined);
</script>

<Button {icon} onclick={() => (action = new Action(onconfirm))}>{label}</Button>
{#if action}
  <Dialog title={question} onclose={close}>
    <Form {action} submit={label} variant="danger" ondone={close} oncancel={close}>
      <p class="muted">{@render children()}</p>
    </Form>
  </Dialog>
{/if}
