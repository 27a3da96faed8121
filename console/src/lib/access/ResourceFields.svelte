<!-- @component Picks a tool or a model in two steps, since there may be thousands. -->
<script lang="ts">
  import { readAll } from '#lib/api/queries.ts';
  import { compareNames } from '#lib/format.ts';
  import SelectField from '#lib/ui/SelectField.svelte';

  const MODELS = ':models';

  let { resource = $bindable() }: { resource: string } = $props();
  let picked = $state('');
  const source = $derived(
    resource.startsWith('model:') ? MODELS : (/^tool:([^/]+)/.exec(resource)?.[1] ?? picked),
  );

  const connectors = readAll('GET /api/connectors', () => ({ query: { per_section: 0 } }));
  const models = readAll('GET /api/models');
  const tools = readAll('GET /api/tools', () => ({
    query: { connector: source },
    enabled: source !== '' && source !== MODELS,
  }));

  const names = $derived(connectors.data?.map(({ name }) => name).toSorted(compareNames) ?? []);
  const choices = $derived(
    source === MODELS
      ? models.data?.map((model) => ({ resource: model.resource, name: model.id }))
      : tools.data,
  );
  const areSourcesLoading = $derived(connectors.isLoading || models.isLoading);
  const areChoicesLoading = $derived(source === MODELS ? models.isLoading : tools.isLoading);
</script>

<SelectField
  label="Connector"
  aria-busy={areSourcesLoading}
  error={(connectors.error ?? models.error)?.message}
  bind:value={
    () => (areSourcesLoading ? '' : source), (chosen: string) => ([picked, resource] = [chosen, ''])
  }
>
  <option value="">{areSourcesLoading ? 'Loading…' : 'Choose a connector'}</option>
  {#if models.data?.length}<option value={MODELS}>None: a model</option>{/if}
  {#each names as name (name)}<option value={name}>{name}</option>{/each}
</SelectField>
<SelectField
  label={source === MODELS ? 'Model' : 'Tool'}
  aria-busy={areChoicesLoading}
  disabled={!choices?.length}
  error={tools.error?.message}
  bind:value={() => (choices ? resource : ''), (chosen: string) => (resource = chosen)}
>
  <option value="">
    {areChoicesLoading ? 'Loading…' : choices?.length === 0 ? 'It has no tools' : 'Choose one'}
  </option>
  {#each choices ?? [] as choice (choice.resource)}
    <option value={choice.resource}>{choice.name}</option>
  {/each}
</SelectField>
