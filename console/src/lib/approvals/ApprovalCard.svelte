<!--
@component
One request, read by its id: what is decided is what is shown, with all its arguments, whatever
happens to the list beside it.
-->
<script lang="ts">
  import { SLOW_POLL_MS } from '#lib/api/live.ts';
  import { read } from '#lib/api/queries.ts';
  import type { ActionType } from '#lib/api/types.ts';
  import { ACTION_TYPES, APPROVAL_STATUSES } from '#lib/labels.ts';
  import Badge from '#lib/ui/Badge.svelte';
  import Loaded from '#lib/ui/Loaded.svelte';
  import Notice from '#lib/ui/Notice.svelte';
  import Time from '#lib/ui/Time.svelte';
  import Untrusted from '#lib/ui/Untrusted.svelte';
  import ApprovalFacts from './ApprovalFacts.svelte';
  import Arguments from './Arguments.svelte';
  import Decision from './Decision.svelte';
  import TwoApprovers from './TwoApprovers.svelte';

  const EFFECTS: Record<ActionType, string> = {
    read: 'It reads, and changes nothing.',
    internal_write: 'It changes data inside the company.',
    sends_outside: 'It can send something out of the company.',
    publishes: 'It makes something public.',
    deletes: 'It deletes data.',
    financial: 'It moves or commits money.',
  };

  const { id, ondecided }: { id: string; ondecided?: (id: string, stillWaits: boolean) => void } =
    $props();
  const query = read('GET /api/approvals/{id}', () => ({
    params: { id },
    refetchInterval: SLOW_POLL_MS,
  }));
</script>

<Loaded {query}>
  {#snippet children(approval)}
    {const status = $derived(APPROVAL_STATUSES[approval.status])}
    {const isPending = $derived(approval.status === 'pending')}
    <article class="panel" aria-label="Request for approval">
      <div class="padded stack">
        <div class="stack tight">
          <h2>
            {approval.agent}
            <span class="muted">{isPending ? 'wants to call' : 'asked to call'}</span>
            <Untrusted text={approval.tool} />
            <span class="muted">on</span>
            {approval.connector}
          </h2>
          <p class="row">
            <Badge {...ACTION_TYPES[approval.action_type]} />{EFFECTS[approval.action_type]}
          </p>
          {#if approval.tool_description ?? approval.tool_title}
            <p class="muted description">
              <Untrusted text={approval.tool_description ?? approval.tool_title ?? ''} />
            </p>
          {/if}
        </div>
        {#if !isPending}
          <Notice tone={status.tone} title={status.label}>
            {status.hint}
            {approval.status === 'void' || approval.status === 'unknown' ? approval.reason : ''}
          </Notice>
        {:else if approval.identical_ran_at}
          <Notice tone="warning">
            An identical call already ran <Time at={approval.identical_ran_at} />. Approving runs it
            again.
          </Notice>
        {/if}
        {#if approval.may_have_run}
          <Notice tone="warning" title="May have run">
            This request was restored from a backup, and may have run before the restore.
            {isPending ? 'Check on the server before you approve it.' : ''}
          </Notice>
        {/if}
        {#if isPending && approval.approvals_needed > 1}<TwoApprovers {approval} />{/if}
        <Arguments title="Arguments" value={approval.arguments} bytes={approval.arguments_bytes} />
        {#if Object.keys(approval.other_params ?? {}).length > 0}
          <Arguments
            title="Other parameters"
            hint="The agent added these to the call, and the server gets them too."
            value={approval.other_params}
            bytes={approval.other_params_bytes}
          />
        {/if}
        <ApprovalFacts {approval} />
      </div>
      {#if isPending}{#key approval.id}<Decision {approval} {ondecided} />{/key}{/if}
    </article>
  {/snippet}
</Loaded>

<style>
  h2 {
    font-size: 1.0625rem;
    word-spacing: 0.08em;
    overflow-wrap: anywhere;
  }
  h2 span {
    font-weight: 400;
  }
  .description {
    display: -webkit-box;
    overflow: hidden;
    -webkit-box-orient: vertical;
    -webkit-line-clamp: 3;
    line-clamp: 3;
  }
</style>
