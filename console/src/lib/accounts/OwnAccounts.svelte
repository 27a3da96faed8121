<script lang="ts">
  import Plug from '@lucide/svelte/icons/plug';
  import { addressValue } from '#lib/address.ts';
  import { readAll } from '#lib/api/queries.ts';
  import { compareNames } from '#lib/format.ts';
  import EmptyState from '#lib/ui/EmptyState.svelte';
  import Loaded from '#lib/ui/Loaded.svelte';
  import Notice from '#lib/ui/Notice.svelte';
  import Section from '#lib/ui/Section.svelte';
  import AccountRow from './AccountRow.svelte';
  import type { Account } from './words.ts';

  const query = readAll('GET /api/accounts');
  /** The connector that an agent's link, or the way back from a vendor, names. */
  const wanted = $derived(addressValue('connect'));
  const fault = $derived(addressValue('authorization_error'));

  function inOrder(one: Account, other: Account): number {
    const [first, second] = [one.connector, other.connector];
    return Number(second === wanted) - Number(first === wanted) || compareNames(first, second);
  }
</script>

<Section
  title="Your accounts"
  description="On these connectors your agents act as you, and nobody else’s agent does."
>
  <Loaded {query}>
    {#snippet children(accounts)}
      {const asked = $derived(accounts.find(({ connector }) => connector === wanted))}
      {#if wanted && !asked}
        <Notice tone="warning">
          That link names a connector that takes no account of yours. Are you signed in as the
          agent’s owner?
        </Notice>
      {:else if asked?.state === 'none' && !fault}
        <Notice tone="accent">
          Connect your account on {asked.connector}, then have your agent try again.
        </Notice>
      {:else if asked?.state === 'active' && !asked.missing_scope && !fault}
        <Notice tone="success">
          Your account on {asked.connector} is connected. Your agent can try again now.
        </Notice>
      {/if}
      {#if accounts.length > 0}
        <div class="panel divided">
          {#each accounts.toSorted(inOrder) as account (account.connector)}
            <div><AccountRow {account} fault={account === asked ? fault : undefined} /></div>
          {/each}
        </div>
      {:else}
        <EmptyState
          icon={Plug}
          title="Nothing to connect"
          description="A connector appears here once an admin has set it so that each person uses their own account."
        />
      {/if}
    {/snippet}
  </Loaded>
</Section>
