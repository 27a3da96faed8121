<script lang="ts">
  import Check from '@lucide/svelte/icons/check';
  import X from '@lucide/svelte/icons/x';
  import { onMount } from 'svelte';
  import { Action } from '#lib/api/action.svelte.ts';
  import { api } from '#lib/api/client.ts';
  import type { Approval } from '#lib/api/types.ts';
  import Button from '#lib/ui/Button.svelte';
  import { toast } from '#lib/ui/toasts.svelte.ts';
  import { shortcuts } from './shortcuts.ts';

  /** A double click or a second key press that was meant for the last request must not decide this one. */
  const SETTLE_MS = 500;

  const { approval, ondecided }: { approval: Approval; ondecided?: (id: string) => void } =
    $props();
  let note = $state('');
  let noteField = $state<HTMLInputElement>();
  let hasSettled = $state(false);

  onMount(() => {
    const timer = setTimeout(() => (hasSettled = true), SETTLE_MS);
    return () => clearTimeout(timer);
  });

  const decision = new Action(async (decision: 'approve' | 'deny') => {
    const { id, agent } = approval;
    const done = ondecided;
    await api('POST /api/approvals/{id}/decision', { params: { id }, body: { decision, note } });
    toast(`${decision === 'approve' ? 'Approved' : 'Denied'} the call by ${agent}.`);
    done?.(id);
  });
  const disabled = $derived(!hasSettled || decision.pending);
  const approve = () => disabled || decision.runOrToast('approve');
  const deny = () => disabled || decision.runOrToast('deny');
  const onkeydown = shortcuts({ a: approve, d: deny, n: () => noteField?.focus() });
</script>

<svelte:window {onkeydown} />

<div class="row padded">
  <input
    aria-label="Note"
    placeholder="Add a note (optional)"
    maxlength="2000"
    bind:value={note}
    bind:this={noteField}
    onkeydown={({ key }) => (key === 'Escape' || key === 'Enter') && noteField?.blur()}
  />
  <Button icon={X} {disabled} aria-keyshortcuts="d" onclick={deny}>Deny</Button>
  <Button variant="primary" icon={Check} {disabled} aria-keyshortcuts="a" onclick={approve}>
    Approve
  </Button>
</div>

<style>
  div {
    position: sticky;
    bottom: 0;
    padding-block: 0.75rem;
    border-top: 1px solid var(--line);
    border-radius: 0 0 var(--radius-large) var(--radius-large);
    background: var(--surface);
  }
  input {
    flex: 1 1 14rem;
  }
</style>
