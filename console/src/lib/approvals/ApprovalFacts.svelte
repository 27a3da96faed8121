<script lang="ts">
  import type { Approval } from '#lib/api/types.ts';
  import DeliveryLine from '#lib/notices/DeliveryLine.svelte';
  import WorkflowLink from '#lib/observe/WorkflowLink.svelte';
  import { canOver } from '#lib/session.ts';
  import Badge from '#lib/ui/Badge.svelte';
  import Fact from '#lib/ui/Fact.svelte';
  import Facts from '#lib/ui/Facts.svelte';
  import Time from '#lib/ui/Time.svelte';
  import Untrusted from '#lib/ui/Untrusted.svelte';

  const { approval }: { approval: Approval } = $props();
</script>

{#snippet decided({ by, at, note }: Omit<Approval['approvals'][number], 'lapsed'>, remark?: string)}
  <p>
    {by}, <Time {at} />
    {#if remark}<Badge label={remark} />{/if}
  </p>
  {#if note}<p class="muted">“<Untrusted text={note} />”</p>{/if}
{/snippet}

<Facts>
  {#if approval.tried_by_name}
    <Fact label="Tried by"><Untrusted text={approval.tried_by_name} />, from the console</Fact>
  {:else if approval.owner_name}
    <Fact label="Agent’s owner"><Untrusted text={approval.owner_name} /></Fact>
  {/if}
  <Fact label="Team">{approval.team}</Fact>
  <Fact label="Asked">
    <a href="/approvals/{approval.id}"><Time at={approval.created_at} /></a>
  </Fact>
  {#if approval.status === 'pending'}
    <Fact label="Expires"><Time at={approval.expires_at} /></Fact>
  {/if}
  {#if approval.status === 'pending' && !approval.tried_by_name}
    <Fact label="Agent">
      {#if approval.agent_waiting}
        <Badge tone="success">Waiting now</Badge>
      {:else}
        Not waiting. It can collect the result later.
      {/if}
    </Fact>
  {/if}
  {#if approval.approvals.length > 0}
    <Fact label="Approved by">
      {#each approval.approvals as given (given.at + given.by)}
        {@render decided(given, given.lapsed ? 'No longer counts' : undefined)}
      {/each}
    </Fact>
  {/if}
  {#if approval.status === 'denied' && approval.decision}
    {const { note_shared } = $derived(approval.decision)}
    <Fact label="Denied by">
      {@render decided(approval.decision, note_shared ? 'Note sent to the agent' : undefined)}
    </Fact>
  {/if}
  {#if approval.notices.length > 0}
    <Fact label="Notices">
      <ul class="stack tight">
        {#each approval.notices as delivery (delivery.id)}
          <li><DeliveryLine {delivery}>{delivery.channel}</DeliveryLine></li>
        {/each}
      </ul>
    </Fact>
  {/if}
  {#if approval.status !== 'pending' && canOver('requests.read', approval)}
    <Fact label="Record"><a href="/requests/{approval.request_id}">Open request</a></Fact>
  {/if}
  <WorkflowLink kind="approval" id={approval.id} />
</Facts>
