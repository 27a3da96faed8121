<script lang="ts">
  import { read } from '#lib/api/queries.ts';
  import type { Reply } from '#lib/api/types.ts';
  import { duration } from '#lib/format.ts';
  import { OUTCOMES } from '#lib/labels.ts';
  import { codeLabel } from '#lib/requests/codes.ts';
  import ContentPart from '#lib/requests/ContentPart.svelte';
  import { canOver } from '#lib/session.ts';
  import Badge from '#lib/ui/Badge.svelte';
  import Button from '#lib/ui/Button.svelte';
  import CodeBlock from '#lib/ui/CodeBlock.svelte';
  import Untrusted from '#lib/ui/Untrusted.svelte';
  import { readableText } from './readable.ts';

  const { tried }: { tried: Reply<'POST /api/agents/{name}/tries'> } = $props();
  const { request_id: id, outcome, error_code: code } = $derived(tried);
  const answer = $derived(tried.result ?? tried.error);
  const text = $derived(readableText(answer));

  // Whoever may not read the record gets no more than the agent would.
  const record = read('GET /api/requests/{id}', () => ({ params: { id } }));
  const request = $derived(record.data?.outcome === outcome ? record.data : undefined);
  const reason = $derived(code === 'tool_error' ? undefined : request?.reason);
</script>

<div class="row">
  <Badge {...OUTCOMES[outcome]} />
  {#if code}<strong>{codeLabel(code)}</strong>{/if}
  {#if request?.duration_ms}<span class="small muted">{duration(request.duration_ms)}</span>{/if}
</div>
{#if outcome === 'pending'}
  <p class="muted">The tool has not run yet. Its result appears here once the call is approved.</p>
{:else}
  {#if reason && !text?.includes(reason)}<p><Untrusted text={reason} /></p>{/if}
  {#if text}
    <CodeBlock label="answer" {text} />
    <details>
      <summary class="small muted">The whole answer</summary>
      <ContentPart title={tried.error ? 'Error' : 'Result'} value={answer} request={id} />
    </details>
  {:else}
    <ContentPart title={tried.error ? 'Error' : 'Result'} value={answer} request={id} />
  {/if}
{/if}
{#if record.data}
  <div class="row">
    {#if tried.approval_id && canOver('approvals.decide', record.data)}
      <Button href="/approvals/{tried.approval_id}">Open approval</Button>
    {/if}
    <Button href="/requests/{id}">Open request</Button>
  </div>
{/if}
