<script lang="ts">
  import { goto } from '$app/navigation';
  import { Action } from '#lib/api/action.svelte.ts';
  import { api, ApiError } from '#lib/api/client.ts';
  import type { Connector, Reply } from '#lib/api/types.ts';
  import { blankConnection, bodyOf, suggestedName } from '#lib/connectors/connection.ts';
  import ConnectionFailure from '#lib/connectors/ConnectionFailure.svelte';
  import ConnectionFields from '#lib/connectors/ConnectionFields.svelte';
  import IconField from '#lib/connectors/IconField.svelte';
  import NameAndScope from '#lib/connectors/NameAndScope.svelte';
  import ServerFacts from '#lib/connectors/ServerFacts.svelte';
  import { slugOf } from '#lib/format.ts';
  import OAuthOffer from '#lib/oauth/OAuthOffer.svelte';
  import ServerKind from '#lib/sandbox/ServerKind.svelte';
  import { managesSettings } from '#lib/session.ts';
  import { approvedTools, type Tick, ticksFor } from '#lib/tools/ticks.ts';
  import ToolTicks from '#lib/tools/ToolTicks.svelte';
  import Button from '#lib/ui/Button.svelte';
  import Form from '#lib/ui/Form.svelte';
  import Notice from '#lib/ui/Notice.svelte';
  import PageHeader from '#lib/ui/PageHeader.svelte';
  import Section from '#lib/ui/Section.svelte';
  import { toast } from '#lib/ui/toasts.svelte.ts';

  let connection = $state(blankConnection());
  let name = $state('');
  let scope = $state<Connector['scope']>('organization');
  let team = $state('');
  let icon = $state<string>();
  let acceptsRisk = $state(false);
  let ticks = $state.raw<Tick[]>([]);
  let tickedAt = '';

  // A result counts only for the connection that was tested.
  let lastTest = $state.raw<{ of: string; result: Reply<'POST /api/connectors/test'> }>();
  const typed = $derived(
    JSON.stringify({
      ...bodyOf(connection),
      timeout_s: undefined,
      oauth: undefined,
      own_accounts: undefined,
    }),
  );
  const result = $derived(lastTest?.of === typed ? lastTest.result : undefined);
  const offer = $derived(result?.ok ? undefined : result?.oauth);
  const lacksApp = $derived(
    offer?.needs_own_app === true && !(connection.oauth.hasOwnApp && connection.oauth.clientId),
  );

  const test = new Action(async () => {
    const [of, body] = [typed, bodyOf(connection)];
    const found = await api('POST /api/connectors/test', { body });
    lastTest = { of, result: found };
    if (!found.ok) {
      if (found.oauth) name ||= slugOf(suggestedName(body.url, ''));
      if (found.oauth?.needs_own_app) connection.oauth.hasOwnApp = true;
      return;
    }
    ticks = ticksFor(found.tools, tickedAt === body.url ? ticks : undefined);
    tickedAt = body.url;
    name ||= slugOf(suggestedName(body.url, found.server.name));
  });

  function useOAuth() {
    connection.auth = 'oauth';
    void test.run();
  }

  const save = new Action(async () => {
    const body = {
      ...bodyOf(connection),
      name,
      scope,
      team: scope === 'team' ? team : undefined,
      tools: offer ? undefined : approvedTools(ticks),
      icon_data: icon,
      accept_risk: acceptsRisk,
    };
    const added = await api('POST /api/connectors', { body }).catch(async (error: unknown) => {
      if (error instanceof ApiError && error.code === 'tool_changed') await test.run();
      throw error;
    });
    if (added.authorize_url) return location.assign(added.authorize_url);
    toast(`Added ${body.name}.`);
    await goto(`/connectors/${body.name}`);
  });
</script>

<PageHeader
  title="Add connector"
  description="Test a remote MCP server, then choose its tools. Nothing is saved until you add it."
  back={{ label: 'Connectors', href: '/connectors' }}
>
  {#if managesSettings()}<ServerKind kind="remote" />{/if}
</PageHeader>
<div class="panel padded stack">
  <Form
    action={test}
    submit="Test connection"
    variant={result?.ok || offer ? 'secondary' : 'primary'}
  >
    <ConnectionFields bind:draft={connection} error={test.error} />
  </Form>
  {#if result?.ok}
    <div role="status"><Notice tone="success" title="The server answers" /></div>
    <ServerFacts found={result} />
  {:else if offer}
    <OAuthOffer issuer={offer.issuer} {lacksApp} />
  {:else if result && !test.pending}
    <ConnectionFailure error={result.error} />
    {#if result.error.suggests_oauth && connection.auth !== 'oauth'}
      <div class="row"><Button variant="primary" onclick={useOAuth}>Use OAuth</Button></div>
    {/if}
  {/if}
</div>
{#if result?.ok}
  <Section
    title="Tools"
    description="Agents get only ticked tools, as they are defined now. A tool that changes later is blocked until you approve it again."
  >
    <ToolTicks bind:ticks />
  </Section>
{/if}
{#if result?.ok || offer}
  <div class="panel padded">
    <Form action={save} submit={offer ? 'Add and authorize' : 'Add connector'} disabled={lacksApp}>
      <NameAndScope bind:name nameError={save.error?.fields.name} bind:scope bind:team />
      <IconField bind:data={icon} />
      <label class="choice">
        <input type="checkbox" required bind:checked={acceptsRisk} />
        I accept the risk: nobody has vetted this server, and it will see what agents send to it.
      </label>
    </Form>
  </div>
{/if}
