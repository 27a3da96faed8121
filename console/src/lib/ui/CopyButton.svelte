<script lang="ts">
  import Check from '@lucide/svelte/icons/check';
  import Copy from '@lucide/svelte/icons/copy';
  import Button from './Button.svelte';
  import { toast } from './toasts.svelte.ts';

  const CONFIRM_MS = 1_500;
  interface Props {
    text: string;
    label: string;
    /** Shows its name beside the icon. */
    worded?: boolean;
    disabled?: boolean;
  }

  const { text, label, worded = false, disabled = false }: Props = $props();
  let copied = $state(false);
  const name = $derived(copied ? 'Copied' : `Copy ${label}`);
  const icon = $derived(copied ? Check : Copy);

  async function copy() {
    try {
      await navigator.clipboard.writeText(text);
      copied = true;
      setTimeout(() => (copied = false), CONFIRM_MS);
    } catch {
      toast('The browser allows copying only over https. Select the text and copy it.', 'danger');
    }
  }
</script>

{#if worded}
  <Button {icon} {disabled} onclick={copy}>{name}</Button>
{:else}
  <Button variant="ghost" {icon} {disabled} aria-label={name} title="Copy" onclick={copy} />
{/if}
