<script lang="ts">
  import type { Approval } from '#lib/api/types.ts';
  import { canOver } from '#lib/session.ts';
  import Badge from '#lib/ui/Badge.svelte';
  import Fact from '#lib/ui/Fact.svelte';
  import Facts from '#lib/ui/Facts.svelte';
  import Time from '#lib/ui/Time.svelte';
  import Untrusted from '#lib/ui/Untrusted.svelte';

  const { approval }: { approval: Approval } = $props();
</script>

<Facts>
  <Fact label="Team">{approval.team}</Fact>
  <Fact label="Asked">
    <a href="/approvals/{approval.id}"><Time at={approval.created_at} /></a>
  </Fact>
  {#if approval.status === 'pending'}
    <Fact label="Expires"><Time at={approval.expires_at} /></Fact>
    <Fact label="Agent">
      {#if approval.agent_waiting}
        <Badge tone="success">Waiting now</Badge>
      {:else}
        Not waiting. It can collect the result later.
      {/if}
    </Fact>
  {/if}
  {#if approval.decision}
    <Fact label={approval.status === 'denied' ? 'Denied by' : 'Approved by'}>
      {approval.decision.by}, <Time at={approval.decision.at} />
    </Fact>
    {#if approval.decision.note}<Fact label="Note">
        <Untrusted text={approval.decision.note} />
      </Fact>{/if}
  {/if}
  {#if approval.status !== 'pending' && canOver('requests.read', approval)}
    <Fact label="Record"><a href="/requests/{approval.request_id}">Open request</a></Fact>
  {/if}
</Facts>
