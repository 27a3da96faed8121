<!-- @component Fill in, see and tick the tools, install. With OAuth, a server shows its tools later. -->
<script lang="ts">
  import { onMount, untrack } from 'svelte';
  import { goto } from '$app/navigation';
  import { Action } from '#lib/api/action.svelte.ts';
  import { api, ApiError } from '#lib/api/client.ts';
  import { read } from '#lib/api/queries.ts';
  import type { Connector, Reply } from '#lib/api/types.ts';
  import ConnectionFailure from '#lib/connectors/ConnectionFailure.svelte';
  import NameAndScope from '#lib/connectors/NameAndScope.svelte';
  import { hostsIn, newProgressId, START_SECONDS } from '#lib/sandbox/package.ts';
  import SandboxFault from '#lib/sandbox/SandboxFault.svelte';
  import TrialProgress from '#lib/sandbox/TrialProgress.svelte';
  import { SHARED_STATE } from '#lib/sandbox/words.ts';
  import { approvedTools, type Tick, ticksFor } from '#lib/tools/ticks.ts';
  import ToolTicks from '#lib/tools/ToolTicks.svelte';
  import Form from '#lib/ui/Form.svelte';
  import Notice from '#lib/ui/Notice.svelte';
  import TextField from '#lib/ui/TextField.svelte';
  import { toast } from '#lib/ui/toasts.svelte.ts';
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
  let name = $state(untrack(() => item.suggested_name));
  let scope = $state<Connector['scope']>('organization');
  let team = $state('');
  let hosts = $state('');
  let progressId = $state<string>();
  const app = $state({ client_id: '', client_secret: '' });
  let ticks = $state.raw<Tick[]>([]);

  // A result counts only for the values that were tried.
  let lastTry = $state.raw<{ of: string; result: Reply<'POST /api/catalog/items/{id}/test'> }>();
  const typed = $derived(JSON.stringify([values, hosts]));
  const result = $derived(lastTry?.of === typed ? lastTry.result : undefined);
  // Nobody could ask a per-account address how it authenticates until now.
  const offersOAuth = $derived(
    recipe.way === 'address' && result?.ok === false && result.error.suggests_oauth,
  );
  const usesOAuth = $derived(recipe.way === 'oauth' || offersOAuth);
  const isReady = $derived(usesOAuth || result?.ok === true);

  async function tryIt() {
    const of = typed;
    progressId = isLocal(recipe) ? newProgressId() : undefined;
    const local = progressId && { progress_id: progressId, timeout_s: START_SECONDS };
    const found = await api('POST /api/catalog/items/{id}/test', {
      params: { id: item.id },
      body: { way: recipe.way, values, egress: hostsIn(hosts), ...local },
    }).finally(() => (progressId = undefined));
    lastTry = { of, result: found };
    if (found.ok) ticks = ticksFor(found.tools, ticks.length > 0 ? ticks : undefined);
  }

  async function install() {
    const installed = await api('POST /api/catalog/items/{id}/install', {
      params: { id: item.id },
      body: {
        way: recipe.way,
        values,
        name,
        scope,
        team: scope === 'team' ? team : undefined,
        tools: result?.ok ? approvedTools(ticks) : undefined,
        oauth: usesOAuth ? app : undefined,
        egress: hostsIn(hosts),
      },
    }).catch(async (error: unknown) => {
      if (error instanceof ApiError && error.code === 'tool_changed') await tryIt();
      throw error;
    });
    if (installed.authorize_url) return location.assign(installed.authorize_url);
    toast(`Added ${installed.name}.`);
    await goto(`/connectors/${installed.name}`);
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
    <h3>Tools</h3>
    <ToolTicks bind:ticks />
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
    <NameAndScope bind:name nameError={action.error?.fields.name} bind:scope bind:team />
  {/if}
</Form>
