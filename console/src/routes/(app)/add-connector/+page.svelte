<script lang="ts">
  import { Action } from '#lib/api/action.svelte.ts';
  import { api } from '#lib/api/client.ts';
  import type { Reply } from '#lib/api/types.ts';
  import AddConnector from '#lib/connectors/AddConnector.svelte';
  import { Addition } from '#lib/connectors/addition.svelte.ts';
  import { blankConnection, bodyOf, suggestedName } from '#lib/connectors/connection.ts';
  import ConnectionFailure from '#lib/connectors/ConnectionFailure.svelte';
  import ConnectionFields from '#lib/connectors/ConnectionFields.svelte';
  import { slugOf } from '#lib/format.ts';
  import OAuthOffer from '#lib/oauth/OAuthOffer.svelte';
  import Button from '#lib/ui/Button.svelte';
  import Form from '#lib/ui/Form.svelte';

  let connection = $state(blankConnection());
  const addition = new Addition<Reply<'POST /api/connectors/test'>>(() => ({
    ...bodyOf(connection),
    timeout_s: undefined,
    oauth: undefined,
    own_accounts: undefined,
  }));
  const { result } = $derived(addition);
  const offer = $derived(result?.ok ? undefined : result?.oauth);
  const lacksApp = $derived(
    offer?.needs_own_app === true && !(connection.oauth.hasOwnApp && connection.oauth.clientId),
  );

  const test = new Action(async () => {
    const body = bodyOf(connection);
    const found = await addition.test(() => api('POST /api/connectors/test', { body }));
    if (found.ok) addition.offerTools(body.url, found.tools);
    else if (!found.oauth) return;
    else if (found.oauth.needs_own_app) connection.oauth.hasOwnApp = true;
    addition.name ||= slugOf(suggestedName(body.url, found.ok ? found.server.name : ''));
  });

  function useOAuth() {
    connection.auth = 'oauth';
    void test.run();
  }
</script>

<AddConnector kind="remote" {addition} {test} server={() => bodyOf(connection)} disabled={lacksApp}>
  <Form
    action={test}
    submit="Test connection"
    variant={result?.ok || offer ? 'secondary' : 'primary'}
  >
    <ConnectionFields bind:draft={connection} error={test.error} />
  </Form>
  {#if offer}
    <OAuthOffer issuer={offer.issuer} {lacksApp} />
  {:else if result && !result.ok && !test.pending}
    <ConnectionFailure error={result.error} />
    {#if result.error.suggests_oauth && connection.auth !== 'oauth'}
      <div class="row"><Button variant="primary" onclick={useOAuth}>Use OAuth</Button></div>
    {/if}
  {/if}
</AddConnector>
