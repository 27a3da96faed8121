<script lang="ts">
  import type { CallRecord } from '#lib/api/types.ts';
  import Notice from '#lib/ui/Notice.svelte';
  import Untrusted from '#lib/ui/Untrusted.svelte';

  const { request }: { request: CallRecord } = $props();
</script>

<div role="status">
  <Notice tone="success" title="Your first call went through Sluice">
    {request.agent} called <Untrusted text={request.resource.replace(/^tool:/, '')} />, and
    <a href="/requests/{request.id}">here is its record</a>. Next,
    <a href="/people">invite your colleagues</a>, or
    <a href="/notices">hear of approvals in Slack or by e-mail</a>.
  </Notice>
</div>
