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

  const {
    approval,
    ondecided,
  }: { approval: Approval; ondecided?: (id: string, stillWaits: boolean) => void } = $props();
  const obstacleId = $props.id();
  let note = $state('');
  let sharesNote = $state(false);
  let noteField = $state<HTMLInputElement>();
  let hasSettled = $state(false);

  onMount(() => {
    const timer = setTimeout(() => (hasSettled = true), SETTLE_MS);
    return () => clearTimeout(timer);
  });

  const decision = new Action(async (decision: 'approve' | 'deny') => {
    const { id, agent } = approval;
    const done = ondecided;
    const { status } = await api('POST /api/approvals/{id}/decision', {
      params: { id },
      body: { decision, note, share_note: decision === 'deny' && sharesNote },
    });
    if (status === 'pending') {
      note = '';
      toast(`Approved. The call by ${agent} still waits for a second person.`);
    } else toast(`${decision === 'approve' ? 'Approved' : 'Denied'} the call by ${agent}.`);
    done?.(id, status === 'pending');
  });
  const disabled = $derived(!hasSettled || decision.pending);
  const mayApprove = $derived(!disabled && !approval.obstacle);
  const approve = () => mayApprove && decision.runOrToast('approve');
  const deny = () => disabled || decision.runOrToast('deny');
  const onkeydown = shortcuts({ a: approve, d: deny, n: () => noteField?.focus() });
</script>

<svelte:window {onkeydown} />

<div class="bar stack tight padded">
  {#if approval.obstacle}<p id={obstacleId} class="small">{approval.obstacle.message}</p>{/if}
  <div class="row">
    <input
      class="note"
      aria-label="Note"
      placeholder="Add a note (optional)"
      maxlength="2000"
      bind:value={note}
      bind:this={noteField}
      onkeydown={({ key }) => (key === 'Escape' || key === 'Enter') && noteField?.blur()}
    />
    {#if note.trim()}
      <label class="choice small">
        <input type="checkbox" bind:checked={sharesNote} /> If I deny, send this note to the agent
      </label>
    {/if}
    <div class="row buttons">
      <Button icon={X} {disabled} aria-keyshortcuts="d" onclick={deny}>Deny</Button>
      <Button
        variant="primary"
        icon={Check}
        disabled={!mayApprove}
        aria-keyshortcuts="a"
        aria-describedby={approval.obstacle && obstacleId}
        onclick={approve}
      >
        Approve
      </Button>
    </div>
  </div>
</div>

<style>
  .bar {
    position: sticky;
    bottom: 0;
    padding-block: 0.75rem;
    border-top: 1px solid var(--line);
    border-radius: 0 0 var(--radius-large) var(--radius-large);
    background: var(--surface);
  }
  .note {
    flex: 1 1 14rem;
  }

  @media (width < 48rem) {
    .buttons {
      display: grid;
      flex: 1 0 100%;
      grid-template: 2.75rem / 1fr 1fr;
    }
    .buttons > :global(button) {
      height: 100%;
    }
  }
</style>
