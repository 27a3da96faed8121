<!-- @component Who has connected an account of their own to a connector. -->
<script lang="ts">
  import { api } from '#lib/api/client.ts';
  import { readPages } from '#lib/api/queries.ts';
  import Badge from '#lib/ui/Badge.svelte';
  import Button from '#lib/ui/Button.svelte';
  import ConfirmButton from '#lib/ui/ConfirmButton.svelte';
  import EmptyState from '#lib/ui/EmptyState.svelte';
  import Loaded from '#lib/ui/Loaded.svelte';
  import LoadMore from '#lib/ui/LoadMore.svelte';
  import Section from '#lib/ui/Section.svelte';
  import Table from '#lib/ui/Table.svelte';
  import Time from '#lib/ui/Time.svelte';
  import { ACCOUNT_STATES } from './words.ts';

  const { name }: { name: string } = $props();
  const query = readPages('GET /api/connectors/{name}/accounts', () => ({ params: { name } }));
  const disconnect = (person: string) =>
    api('DELETE /api/connectors/{name}/accounts/{person}', { params: { name, person } });
</script>

<Section
  title="Own accounts"
  description="Each agent calls as its owner. The connector’s own credential only lists the tools."
>
  {#snippet actions()}<Button href="/connections?connect={name}">Your account</Button>{/snippet}
  <Loaded {query}>
    {#snippet children({ items })}
      {#if items.length > 0}
        <Table label="Own accounts">
          {#snippet head()}
            <th>Person</th><th>State</th><th class="wide-only">Connected</th>
            <th><span class="visually-hidden">Actions</span></th>
          {/snippet}
          {#each items as item (item.person)}
            <tr>
              <td>{item.name} <span class="muted wide-only">{item.email}</span></td>
              <td><Badge {...ACCOUNT_STATES[item.state]} /></td>
              <td class="wide-only muted">
                {#if item.connected_at}<Time at={item.connected_at} />{/if}
              </td>
              <td>
                <ConfirmButton
                  label="Disconnect"
                  question="Disconnect the account of {item.name}?"
                  onconfirm={() => disconnect(item.person)}
                >
                  Their agents can no longer call {name}, until they connect an account again.
                </ConfirmButton>
              </td>
            </tr>
          {/each}
        </Table>
        <LoadMore {query} />
      {:else}
        <EmptyState
          title="Nobody has connected yet"
          description="An agent’s first call answers with the link at which its owner connects."
        />
      {/if}
    {/snippet}
  </Loaded>
</Section>
