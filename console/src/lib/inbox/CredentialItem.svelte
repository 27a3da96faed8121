<script lang="ts">
  import { Action } from '#lib/api/action.svelte.ts';
  import { api } from '#lib/api/client.ts';
  import type { Item } from '#lib/api/types.ts';
  import Button from '#lib/ui/Button.svelte';
  import { toast } from '#lib/ui/toasts.svelte.ts';

  const { item }: { item: Item<'GET /api/inbox'> } = $props();

  const params = $derived({ name: item.connector });
  const check = new Action(async () => {
    const { error } = await api('POST /api/connectors/{name}/check', { params });
    if (error) toast(error.message, 'danger');
  });
</script>

<p class="small muted">{item.message}</p>
<div class="row">
  <Button variant="primary" href="/connectors/{item.connector}">Enter a new credential</Button>
  <Button busy={check.pending} onclick={check.runOrToast}>Check again</Button>
</div>
