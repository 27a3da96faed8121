<script lang="ts">
  import { Action } from '#lib/api/action.svelte.ts';
  import { api } from '#lib/api/client.ts';
  import type { Item } from '#lib/api/types.ts';
  import { authorizeAction } from '#lib/oauth/authorize.ts';
  import Button from '#lib/ui/Button.svelte';
  import { toast } from '#lib/ui/toasts.svelte.ts';

  const { item }: { item: Item<'GET /api/inbox'> } = $props();

  const params = $derived({ name: item.connector });
  const authorize = authorizeAction(() => item.connector);
  const check = new Action(async () => {
    const { error } = await api('POST /api/connectors/{name}/check', { params });
    if (error) toast(error.message, 'danger');
  });
</script>

<p class="small muted">{item.message}</p>
<div class="row">
  {#if item.auth === 'oauth'}
    <Button variant="primary" busy={authorize.pending} onclick={authorize.runOrToast}>
      Authorize
    </Button>
  {:else if item.source === 'file'}
    <span class="small">Renew its secret and apply the organization’s file again.</span>
  {:else}
    <Button variant="primary" href="/connectors/{item.connector}?edit=1">
      Enter a new credential
    </Button>
  {/if}
  <Button busy={check.pending} onclick={check.runOrToast}>Check again</Button>
</div>
