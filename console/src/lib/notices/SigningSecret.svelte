<script lang="ts">
  import Button from '#lib/ui/Button.svelte';
  import CodeBlock from '#lib/ui/CodeBlock.svelte';
  import Dialog from '#lib/ui/Dialog.svelte';

  const { secret, onclose }: { secret: string; onclose: () => void } = $props();
</script>

<Dialog title="Copy the signing secret" {onclose}>
  <CodeBlock label="signing secret" text={secret} />
  <p class="muted">
    Your service checks each notice with it, using any Standard Webhooks library. Sluice does not
    show it again.
  </p>
  <div class="row"><Button variant="primary" onclick={onclose}>Done</Button></div>
</Dialog>
