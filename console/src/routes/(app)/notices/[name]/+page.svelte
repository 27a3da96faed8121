<script lang="ts">
  import { SLOW_POLL_MS } from '#lib/api/live.ts';
  import { read } from '#lib/api/queries.ts';
  import ChannelActions from '#lib/notices/ChannelActions.svelte';
  import DeliveryLine from '#lib/notices/DeliveryLine.svelte';
  import { healthOf, KINDS, SECURITIES } from '#lib/notices/words.ts';
  import Badge from '#lib/ui/Badge.svelte';
  import Fact from '#lib/ui/Fact.svelte';
  import Facts from '#lib/ui/Facts.svelte';
  import Loaded from '#lib/ui/Loaded.svelte';
  import LongList from '#lib/ui/LongList.svelte';
  import Notice from '#lib/ui/Notice.svelte';
  import PageHeader from '#lib/ui/PageHeader.svelte';
  import Section from '#lib/ui/Section.svelte';
  import Untrusted from '#lib/ui/Untrusted.svelte';
  import type { PageProps } from './$types';

  const { params }: PageProps = $props();
  const query = read('GET /api/notice-channels/{name}', () => ({
    params: { name: params.name },
    refetchInterval: SLOW_POLL_MS,
  }));
</script>

<PageHeader
  title={params.name}
  description={query.data && KINDS[query.data.kind].hint}
  back={{ label: 'Notices', href: '/notices' }}
>
  {#snippet badges()}
    {#if query.data}<Badge {...healthOf(query.data)} />{/if}
  {/snippet}
  {#if query.data}<ChannelActions channel={query.data} />{/if}
</PageHeader>
<Loaded {query}>
  {#snippet children({ kind, team, host, mail, lapsed, deliveries })}
    {#if lapsed}
      <Notice tone="warning" title="Sluice switched this channel off">
        Whoever entered its address may no longer receive these notices. Check where it leads, then
        switch it on.
      </Notice>
    {/if}
    <div class="panel padded">
      <Facts>
        <Fact label="Kind">{KINDS[kind].label}</Fact>
        <Fact label="For">
          {#if team}<a href="/teams/{team}">{team}</a>{:else}Every team{/if}
        </Fact>
        {#if mail}
          <Fact label="Server"><Untrusted text={host} />, port {mail.port}</Fact>
          <Fact label="Encryption">{SECURITIES[mail.security].label}</Fact>
          {#if mail.username}<Fact label="User name">{mail.username}</Fact>{/if}
          <Fact label="Sender">{mail.from}</Fact>
        {:else}
          <Fact label="Host"><Untrusted text={host} /></Fact>
        {/if}
      </Facts>
    </div>
    <Section
      title="Latest notices"
      description="One that fails is tried again while its request waits."
    >
      <LongList
        label="Latest notices"
        items={deliveries}
        key={({ id }) => id}
        empty="Nothing has been sent yet. Send a test to check the channel."
      >
        {#snippet children(delivery)}
          <DeliveryLine {delivery}>
            {#if delivery.approval_id}<a href="/approvals/{delivery.approval_id}">
                Open request
              </a>{/if}
          </DeliveryLine>
        {/snippet}
      </LongList>
    </Section>
  {/snippet}
</Loaded>
