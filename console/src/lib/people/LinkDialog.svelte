<!-- @component Shows an invitation or a reset link, the one time that it is known. -->
<script lang="ts">
  import type { Reply } from '#lib/api/types.ts';
  import { exactTime } from '#lib/format.ts';
  import Button from '#lib/ui/Button.svelte';
  import CodeBlock from '#lib/ui/CodeBlock.svelte';
  import Dialog from '#lib/ui/Dialog.svelte';

  const { issued, onclose }: { issued: Reply<'POST /api/people'>; onclose: () => void } = $props();
</script>

<Dialog title="Send this link to {issued.name}" {onclose}>
  <CodeBlock label="link" text={issued.link} />
  <p class="muted">
    Whoever opens it chooses the password of {issued.email}. It works once{issued.link_expires_at
      ? `, until ${exactTime(issued.link_expires_at)}`
      : ''}, and Sluice cannot show it again.
  </p>
  <div class="row"><Button variant="primary" onclick={onclose}>Done</Button></div>
</Dialog>
