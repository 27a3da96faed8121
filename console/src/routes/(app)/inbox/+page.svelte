<script lang="ts">
  import Inbox from '@lucide/svelte/icons/inbox';
  import { SLOW_POLL_MS } from '#lib/api/live.ts';
  import { readPages } from '#lib/api/queries.ts';
  import CredentialItem from '#lib/inbox/CredentialItem.svelte';
  import ToolItem from '#lib/inbox/ToolItem.svelte';
  import Badge from '#lib/ui/Badge.svelte';
  import EmptyState from '#lib/ui/EmptyState.svelte';
  import Loaded from '#lib/ui/Loaded.svelte';
  import LoadMore from '#lib/ui/LoadMore.svelte';
  import PageHeader from '#lib/ui/PageHeader.svelte';
  import Time from '#lib/ui/Time.svelte';
  import Untrusted from '#lib/ui/Untrusted.svelte';

  const KINDS = {
    new_tool: { label: 'New tool', tone: 'accent' },
    changed_tool: { label: 'Changed tool', tone: 'warning' },
    auth_expired: { label: 'Needs authentication', tone: 'danger' },
  } as const;

  const query = readPages('GET /api/inbox', () => ({
    query: { limit: 20 },
    refetchInterval: SLOW_POLL_MS,
  }));
</script>

<PageHeader
  title="Inbox"
  description="What the checks found. Agents cannot use a new or changed tool until you approve it."
/>
<Loaded {query}>
  {#snippet children({ items })}
    {#each items as item (`${item.connector}/${item.tool}/${item.review?.discovered_hash}`)}
      <article class="panel padded stack">
        <header>
          <div class="row">
            <h2><Untrusted text={item.tool ?? item.connector} /></h2>
            <Badge {...KINDS[item.kind]} />
            {#if item.review?.destructive}<Badge tone="danger">Destructive</Badge>{/if}
          </div>
          <p class="row small muted">
            <a href="/connectors/{item.connector}">
              {item.tool ? item.connector : 'Open connector'}
            </a>
            <Time at={item.at} />
          </p>
        </header>
        {#if item.review}<ToolItem {item} tool={item.review} />{:else}<CredentialItem {item} />{/if}
      </article>
    {:else}
      <EmptyState
        icon={Inbox}
        title="Nothing to review"
        description="New tools, changed tools and expired authentication appear here."
      />
    {/each}
    <LoadMore {query} />
  {/snippet}
</Loaded>

<style>
  article {
    --gap: 0.75rem;
  }
  .row {
    --gap: 0 0.625rem;
  }
  h2 {
    min-width: 0;
    overflow-wrap: anywhere;
  }
</style>
