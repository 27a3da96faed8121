<!-- @component Fill in, see and tick the tools, install. With OAuth, a server shows its tools later. -->
<script lang="ts">
  import { onMount, untrack } from 'svelte';
  import OwnAccountsField from '#lib/accounts/OwnAccountsField.svelte';
  import { Action } from '#lib/api/action.svelte.ts';
  import { api } from '#lib/api/client.ts';
  import { read } from '#lib/api/queries.ts';
  import type { Reply } from '#lib/api/types.ts';
  import { Addition } from '#lib/connectors/addition.svelte.ts';
  import ConnectionFailure from '#lib/connectors/ConnectionFailure.svelte';
  import Instructions from '#lib/connectors/Instructions.svelte';
  import NameAndScope from '#lib/connectors/NameAndScope.svelte';
  import { hostsIn, newProgressId, START_SECONDS } from '#lib/sandbox/package.ts';
  import SandboxFault from '#lib/sandbox/SandboxFault.svelte';
  import TrialProgress from '#lib/sandbox/TrialProgress.svelte';
  import { SHARED_STATE } from '#lib/sandbox/words.ts';
  import { managesSettings } from '#lib/session.ts';
  import { approvedTools } from '#lib/tools/ticks.ts';
  import ToolTicks from '#lib/tools/ToolTicks.svelte';
  import Facts from '#lib/ui/Facts.svelte';
  import Form from '#lib/ui/Form.svelte';
  import Notice from '#lib/ui/Notice.svelte';
  import TextField from '#lib/ui/TextField.svelte';
  import { type CatalogItem, isLocal, type Recipe } from './catalog.ts';
  import RecipeFields from './RecipeFields.svelte';

  interface Props {
    item: CatalogItem;
    recipe: Recipe;
    oncancel: () => void;
  }

  const { item, recipe, oncancel }: Props = $props();
  const needsOwnApp = $derived(recipe.way === 'oauth' && recipe.own_app);
  const redirect = read('GET /api/oauth', () => ({ enabled: needsOwnApp }));

  let values = $state(
    untrack(() => Object.fromEntries(recipe.fields.map(({ name }) => [name, '']))),
  );
  let ownAccounts = $state(false);
  let hosts = $state('');
  let progressId = $state<string>();
  const app = $state({ client_id: '', client_secret: '' });

  const addition = new Addition<Reply<'POST /api/catalog/items/{id}/test'>>(() => [values, hosts]);
  addition.name = untrack(() => item.suggested_name);
  const { result } = $derived(addition);
  // Nobody could ask a per-account address how it authenticates until now.
  const offersOAuth = $derived(
    recipe.way === 'address' && result?.ok === false && result.error.suggests_oauth,
  );
  const usesOAuth = $derived(recipe.way === 'oauth' || offersOAuth);
  const mayHaveOwnAccounts = $derived(
    managesSettings() && (usesOAuth || recipe.way === 'token' || recipe.way === 'header'),
  );
  const isReady = $derived(usesOAuth || result?.ok === true);

  const params = $derived({ id: item.id });
  const choice = () => ({ way: recipe.way, values, egress: hostsIn(hosts) });

  async function tryIt() {
    progressId = isLocal(recipe) ? newProgressId() : undefined;
    const local = progressId && { progress_id: progressId, timeout_s: START_SECONDS };
    const found = await addition
      .test(() =>
        api('POST /api/catalog/items/{id}/test', { params, body: { ...choice(), ...local } }),
      )
      .finally(() => (progressId = undefined));
    if (found.ok) addition.offerTools(item.id, found.tools);
  }

  function install() {
    const body = {
      ...choice(),
      tools: result?.ok ? approvedTools(addition.ticks) : undefined,
      oauth: usesOAuth ? app : undefined,
      own_accounts: mayHaveOwnAccounts && ownAccounts,
    };
    return addition.add(
      (placing) =>
        api('POST /api/catalog/items/{id}/install', { params, body: { ...body, ...placing } }),
      tryIt,
    );
  }

  const action = new Action(() => (isReady ? install() : tryIt()));
  const submit = $derived.by(() => {
    if (usesOAuth) return 'Connect with OAuth';
    if (!isReady) return 'Show its tools';
    return isLocal(recipe) ? 'Install' : 'Connect';
  });

  onMount(() => {
    if (recipe.way === 'open') void action.run();
  });
</script>

<Form {action} {submit} {oncancel}>
  <RecipeFields fields={recipe.fields} bind:values />
  {#if needsOwnApp}
    <TextField
      label="Redirect URI"
      hint="Register this with your app."
      readonly
      value={redirect.data?.redirect_uri}
    />
    <div class="columns">
      <TextField label="Client ID" required bind:value={app.client_id} />
      <TextField label="Client secret" type="password" bind:value={app.client_secret} />
    </div>
  {/if}
  {#if isLocal(recipe)}
    <TextField
      label="Allowed hosts (optional)"
      hint="It reaches only {recipe.way === 'package'
        ? 'its package registry'
        : 'the hosts above'} and these. Separate them with commas."
      placeholder="api.example.com"
      bind:value={hosts}
    />
    <Notice>{SHARED_STATE}</Notice>
  {/if}
  {#if progressId}
    <TrialProgress id={progressId} />
  {:else if usesOAuth}
    <p class="small muted">You will authorize on the vendor’s site, and then choose the tools.</p>
  {:else if result?.ok}
    {#if result.instructions}<Facts><Instructions text={result.instructions} /></Facts>{/if}
    <h3>Tools</h3>
    <ToolTicks bind:ticks={addition.ticks} />
  {:else if result?.error.sandbox}
    <SandboxFault
      message={result.error.message}
      fault={result.error.sandbox}
      onallow={(host) => (hosts = [...hostsIn(hosts), host].join(', '))}
    />
  {:else if result && !action.pending}
    <ConnectionFailure error={result.error} />
  {/if}
  {#if isReady}
    <NameAndScope {addition} nameError={action.error?.fields.name} />
    {#if mayHaveOwnAccounts}<OwnAccountsField bind:checked={ownAccounts} />{/if}
  {/if}
</Form>
