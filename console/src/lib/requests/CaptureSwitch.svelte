<script lang="ts">
  import { Action } from '#lib/api/action.svelte.ts';
  import { api } from '#lib/api/client.ts';
  import { read } from '#lib/api/queries.ts';
  import { can } from '#lib/session.ts';
  import Badge from '#lib/ui/Badge.svelte';
  import Button from '#lib/ui/Button.svelte';
  import Dialog from '#lib/ui/Dialog.svelte';
  import Form from '#lib/ui/Form.svelte';
  import { toast } from '#lib/ui/toasts.svelte.ts';

  const query = read('GET /api/capture');
  let isAsking = $state(false);
  const close = () => (isAsking = false);

  const switching = (enabled: boolean) =>
    new Action(async () => {
      await api('PUT /api/capture', { body: { enabled } });
      toast(enabled ? 'Calls are captured from now on.' : 'Capture is off. What was kept stays.');
    });
  const start = switching(true);
  const stop = switching(false);
</script>

{#if query.data?.enabled}
  <Badge tone="warning">Capture is on</Badge>
  {#if can('organization.settings.manage')}
    <Button busy={stop.pending} onclick={() => stop.runOrToast()}>Stop capture</Button>
  {/if}
{:else if query.data && can('organization.settings.manage')}
  <Button onclick={() => (isAsking = true)}>Start capture</Button>
{/if}
{#if isAsking}
  <Dialog title="Keep the content of calls?" onclose={close}>
    <Form action={start} submit="Start capture" ondone={close} oncancel={close}>
      <p class="muted">
        Sluice will keep the arguments and the result of every call that it sends, after redaction
        and encrypted. Only people with the permission <code>requests.content.read</code> can see them.
      </p>
      <p class="muted">
        If the organization’s file states <code>capture</code>, only the file can switch it.
      </p>
    </Form>
  </Dialog>
{/if}
