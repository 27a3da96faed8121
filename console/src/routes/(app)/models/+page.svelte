<script lang="ts">
  import Plus from '@lucide/svelte/icons/plus';
  import Sparkles from '@lucide/svelte/icons/sparkles';
  import { readAll } from '#lib/api/queries.ts';
  import { priceOf } from '#lib/models/model.ts';
  import { managesSettings } from '#lib/session.ts';
  import Badge from '#lib/ui/Badge.svelte';
  import Button from '#lib/ui/Button.svelte';
  import EmptyState from '#lib/ui/EmptyState.svelte';
  import PageHeader from '#lib/ui/PageHeader.svelte';
  import Searchable from '#lib/ui/Searchable.svelte';
  import Table from '#lib/ui/Table.svelte';
  import Untrusted from '#lib/ui/Untrusted.svelte';

  const query = readAll('GET /api/models');
</script>

<PageHeader
  title="Models"
  description="Agents call a model through Sluice with any OpenAI client, and their tools run inside the call."
>
  {#if managesSettings()}
    <Button variant="primary" icon={Plus} href="/add-model">Add model</Button>
  {/if}
</PageHeader>
<Searchable noun="model" {query} textsOf={({ id, upstream_model }) => [id, upstream_model]}>
  {#snippet empty()}
    <EmptyState
      icon={Sparkles}
      title="No models yet"
      description="Add one from any OpenAI-compatible provider. Agents never see its key."
    />
  {/snippet}
  {#snippet children(models)}
    <Table label="Models">
      {#snippet head()}
        <th>Name</th><th class="wide-only">Provider</th><th>Per million tokens</th><th>Teams</th>
      {/snippet}
      {#each models as model (model.id)}
        <tr>
          <td>
            <a class="row-link" href="/models/{model.id}">{model.id}</a>
            {#if model.source === 'file'}<Badge>From file</Badge>{/if}
          </td>
          <td class="wide-only wraps muted">
            <Untrusted text={model.upstream_model} />
            {#if model.base_url}at {new URL(model.base_url).host}{/if}
          </td>
          <td class="wraps">{priceOf(model)}</td>
          <td>{model.teams.length}</td>
        </tr>
      {/each}
    </Table>
  {/snippet}
</Searchable>
