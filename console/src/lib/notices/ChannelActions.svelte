<script lang="ts">
  import Send from '@lucide/svelte/icons/send';
  import { goto } from '$app/navigation';
  import { Action } from '#lib/api/action.svelte.ts';
  import { api } from '#lib/api/client.ts';
  import Button from '#lib/ui/Button.svelte';
  import ConfirmButton from '#lib/ui/ConfirmButton.svelte';
  import FormDialog from '#lib/ui/FormDialog.svelte';
  import { toast } from '#lib/ui/toasts.svelte.ts';
  import SigningSecret from './SigningSecret.svelte';
  import { draftOf, type TargetDraft, targetOf } from './target.ts';
  import TargetFields from './TargetFields.svelte';
  import type { Channel } from './words.ts';

  const { channel }: { channel: Channel } = $props();
  const params = $derived({ name: channel.name });
  let draft = $state<TargetDraft>();
  let secret = $state<string | null>(null);

  const test = new Action(async () => {
    const { problem } = await api('POST /api/notice-channels/{name}/test', { params });
    if (problem) toast(`The test was not sent. ${problem}`, 'danger');
    else
      toast(channel.kind === 'email' ? 'A test was sent to your address.' : 'The test was sent.');
  });
  const toggle = new Action(() =>
    api('PATCH /api/notice-channels/{name}', { params, body: { enabled: !channel.enabled } }),
  );
  const save = new Action(() =>
    api('PATCH /api/notice-channels/{name}', {
      params,
      body: { target: draft && targetOf(draft) },
    }),
  );

  async function rotate() {
    secret = (await api('POST /api/notice-channels/{name}/secret', { params })).signing_secret;
  }

  async function remove() {
    const { name } = params;
    await api('DELETE /api/notice-channels/{name}', { params });
    toast(`Deleted ${name}.`);
    await goto('/notices');
  }
</script>

<Button variant="primary" icon={Send} busy={test.pending} onclick={() => test.runOrToast()}>
  Send a test
</Button>
<Button onclick={() => (draft = draftOf(channel))}>Edit</Button>
<Button busy={toggle.pending} onclick={() => toggle.runOrToast()}>
  {channel.enabled ? 'Switch off' : 'Switch on'}
</Button>
{#if channel.kind === 'webhook'}
  <ConfirmButton label="Replace secret" question="Replace the signing secret?" onconfirm={rotate}>
    For 24 hours, notices carry a signature from both the old secret and the new one.
  </ConfirmButton>
{/if}
<ConfirmButton label="Delete" question="Delete {channel.name}?" onconfirm={remove}>
  No more notices go there. Requests still wait in the console.
</ConfirmButton>

{#if draft}
  <FormDialog title="Edit {channel.name}" action={save} onclose={() => (draft = undefined)}>
    <TargetFields bind:draft errors={save.error?.fields} isEdit />
  </FormDialog>
{/if}
{#if secret}<SigningSecret {secret} onclose={() => (secret = null)} />{/if}
