<script lang="ts">
  import { Action } from '#lib/api/action.svelte.ts';
  import { api } from '#lib/api/client.ts';
  import type { Body, Reply } from '#lib/api/types.ts';
  import { duration } from '#lib/format.ts';
  import Button from '#lib/ui/Button.svelte';
  import Notice from '#lib/ui/Notice.svelte';
  import Untrusted from '#lib/ui/Untrusted.svelte';

  const { body }: { body: Body<'POST /api/models/test'> } = $props();
  const subject = $derived(JSON.stringify(body));
  let tested = $state.raw<{ subject: string; reply: Reply<'POST /api/models/test'> }>();
  // A verdict on other settings than those on the screen would mislead.
  const reply = $derived(tested?.subject === subject ? tested.reply : undefined);

  const test = new Action(async () => {
    tested = undefined;
    tested = { subject, reply: await api('POST /api/models/test', { body }) };
  });
</script>

<div class="row">
  <Button
    busy={test.pending}
    disabled={!body.base_url || !body.upstream_model}
    onclick={() => test.run()}
  >
    Test model
  </Button>
  <span class="small muted">Asks the provider for a few tokens.</span>
</div>
{#if test.error}
  <Notice tone="danger">{test.error.message}</Notice>
{:else if reply?.ok}
  <Notice tone="success" title="The model answers">
    It took {duration(reply.duration_ms)}.
    {#if !reply.reports_usage}It reports no usage, so Sluice will estimate its tokens.{/if}
  </Notice>
{:else if reply}
  <Notice tone="danger" title="The test failed with status {reply.error.status}">
    <Untrusted text={reply.error.message} />
  </Notice>
{/if}
