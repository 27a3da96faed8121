<script lang="ts">
  import type { Approval } from '#lib/api/types.ts';
  import Notice from '#lib/ui/Notice.svelte';

  const { approval }: { approval: Approval } = $props();
  const first = $derived(approval.approvals.find(({ lapsed }) => !lapsed));
  const isShort = $derived(approval.approvers_available < (first ? 1 : 2));
</script>

<Notice tone={isShort ? 'warning' : 'accent'} title="Two people must approve">
  {first
    ? `${first.by} has approved. One more approval runs the call.`
    : 'Nobody has approved yet.'}
  One denial ends it.
  {#if isShort}
    Too few people may approve it: give someone else the right to decide in team {approval.team}.
  {/if}
</Notice>
