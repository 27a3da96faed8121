<script lang="ts">
  import Check from '@lucide/svelte/icons/check';
  import Copy from '@lucide/svelte/icons/copy';
  import Button from './Button.svelte';
  import { toast } from './toasts.svelte.ts';

  const CONFIRM_MS = 1_500;
  const { text, label }: { text: string; label: string } = $props();
  let copied = $state(false);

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

<Button
  variant="ghost"
  icon={copied ? Check : Copy}
  aria-label={copied ? 'Copied' : `Copy ${label}`}
  title="Copy"
  onclick={copy}
/>
