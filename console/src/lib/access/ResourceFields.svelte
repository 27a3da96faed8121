<!-- @component Picks a tool or a model in two steps, since there may be thousands. -->
<script lang="ts">
  import { readAll } from '#lib/api/queries.ts';
  import SelectField from '#lib/ui/SelectField.svelte';

  const MODELS = ':models';

  let { resource = $bindable() }: { resource: string } = $props();
  const tools = readAll('GET /api/tools');
  const models = readAll('GET /api/models');

  const byConnector = $derived(Map.groupBy(tools.data ?? [], ({ connector }) => connector));
  let picked = $state('');
  const source = $derived(
    resource.startsWith('model:') ? MODELS : (/^tool:([^/]+)/.exec(resource)?.[1] ?? picked),
  );
  const choices = $derived(
    source === MODELS
      ? models.data?.map((model) => ({ resource: model.resource, name: model.id }))
      : byConnector.get(source),
  );
</script>

<SelectField
  label="Connector"
  error={(tools.error ?? models.error)?.message}
  bind:value={() => source, (chosen: string) => ([picked, resource] = [chosen, ''])}
>
  <option value="">{tools.isPending ? 'Loading…' : 'Choose a connector'}</option>
  {#if models.data?.length}<option value={MODELS}>None: a model</option>{/if}
  {#each byConnector.keys() as connector (connector)}
    <option value={connector}>{connector}</option>
  {/each}
</SelectField>
<SelectField label={source === MODELS ? 'Model' : 'Tool'} disabled={!choices} bind:value={resource}>
  <option value="">Choose one</option>
  {#each choices ?? [] as choice (choice.resource)}
    <option value={choice.resource}>{choice.name}</option>
  {/each}
</SelectField>
