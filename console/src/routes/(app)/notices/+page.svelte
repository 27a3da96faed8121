<script lang="ts">
  import Bell from '@lucide/svelte/icons/bell';
  import Plus from '@lucide/svelte/icons/plus';
  import { SLOW_POLL_MS } from '#lib/api/live.ts';
  import { readAll } from '#lib/api/queries.ts';
  import AddChannel from '#lib/notices/AddChannel.svelte';
  import { mayAddFor } from '#lib/notices/rights.ts';
  import { healthOf, KINDS } from '#lib/notices/words.ts';
  import Badge from '#lib/ui/Badge.svelte';
  import Button from '#lib/ui/Button.svelte';
  import EmptyState from '#lib/ui/EmptyState.svelte';
  import PageHeader from '#lib/ui/PageHeader.svelte';
  import Searchable from '#lib/ui/Searchable.svelte';
  import Table from '#lib/ui/Table.svelte';

  const query = readAll('GET /api/notice-channels', () => ({ refetchInterval: SLOW_POLL_MS }));
  const teams = readAll('GET /api/teams');
  const mayAdd = $derived(mayAddFor() || teams.data?.some(({ id }) => mayAddFor(id)));
  /** As they were when the dialog opened, so that a refresh does not reset its choice. */
  let addingAmong = $state.raw<typeof teams.data>();
</script>

<PageHeader
  title="Notices"
  description="Tell people when a call waits for them. A notice has a link to the request, and none of its arguments."
>
  {#if mayAdd && teams.data}
    <Button variant="primary" icon={Plus} onclick={() => (addingAmong = teams.data)}>
      Add channel
    </Button>
  {/if}
</PageHeader>
<Searchable noun="channel" {query} textsOf={({ name, team, host }) => [name, team, host]}>
  {#snippet empty()}
    <EmptyState
      icon={Bell}
      title={mayAdd ? 'No channels yet' : 'You manage no channels'}
      description={mayAdd
        ? 'Add Slack, e-mail or a webhook, so that no request waits unseen.'
        : 'Admins and team admins choose where notices go.'}
    />
  {/snippet}
  {#snippet children(channels)}
    <Table label="Notice channels">
      {#snippet head()}
        <th>Channel</th><th>Kind</th><th class="wide-only">For</th><th class="wide-only">
          Host
        </th><th>Status</th>
      {/snippet}
      {#each channels as channel (channel.name)}
        <tr>
          <td><a class="row-link" href="/notices/{channel.name}">{channel.name}</a></td>
          <td>{KINDS[channel.kind].label}</td>
          <td class="wide-only wraps">{channel.team ?? 'Every team'}</td>
          <td class="wide-only wraps muted">{channel.host}</td>
          <td><Badge {...healthOf(channel)} /></td>
        </tr>
      {/each}
    </Table>
  {/snippet}
</Searchable>
{#if addingAmong}<AddChannel teams={addingAmong} onclose={() => (addingAmong = undefined)} />{/if}
