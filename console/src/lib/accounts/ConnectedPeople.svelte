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
  import Time from '#lib/ui/Time.svelte';
  import Untrusted from '#lib/ui/Untrusted.svelte';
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
        <div class="panel divided">
          {#each items as item (item.person)}
            <div class="padded row spread">
              <div>
                <div class="row">
                  <strong>{item.name}</strong><Badge {...ACCOUNT_STATES[item.state]} />
                </div>
                <p class="small muted">
                  {#if item.email}<Untrusted text={item.email} /> ·{/if}
                  {#if item.connected_at}connected <Time at={item.connected_at} />{/if}
                </p>
              </div>
              <ConfirmButton
                label="Disconnect"
                question="Disconnect the account of {item.name}?"
                onconfirm={() => disconnect(item.person)}
              >
                Their agents can no longer call {name}, until they connect an account again.
              </ConfirmButton>
            </div>
          {/each}
        </div>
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
