<!-- @component A button that asks before it does something that cannot be undone. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import { Action } from '../api/action.svelte.ts';
  import Button from './Button.svelte';
  import FormDialog from './FormDialog.svelte';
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
</script>

<Button {icon} onclick={() => (action = new Action(onconfirm))}>{label}</Button>
{#if action}
  <FormDialog
    title={question}
    {action}
    submit={label}
    variant="danger"
    onclose={() => (action = undefined)}
  >
    <p class="muted">{@render children()}</p>
  </FormDialog>
{/if}
