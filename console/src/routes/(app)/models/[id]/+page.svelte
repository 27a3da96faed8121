<script lang="ts">
  import { read } from '#lib/api/queries.ts';
  import FromFile from '#lib/config/FromFile.svelte';
  import CallModel from '#lib/models/CallModel.svelte';
  import { priceOf } from '#lib/models/model.ts';
  import ModelActions from '#lib/models/ModelActions.svelte';
  import ModelTest from '#lib/models/ModelTest.svelte';
  import { managesSettings } from '#lib/session.ts';
  import Button from '#lib/ui/Button.svelte';
  import Fact from '#lib/ui/Fact.svelte';
  import Facts from '#lib/ui/Facts.svelte';
  import Loaded from '#lib/ui/Loaded.svelte';
  import PageHeader from '#lib/ui/PageHeader.svelte';
  import Untrusted from '#lib/ui/Untrusted.svelte';
  import type { PageProps } from './$types';

  const { params }: PageProps = $props();
  const query = read('GET /api/models/{id}', () => ({ params }));
</script>

<PageHeader title={params.id} back={{ label: 'Models', href: '/models' }}>
  {#if query.data}
    <Button href="/requests?{new URLSearchParams({ resource: query.data.resource })}">
      See its calls
    </Button>
    {#if query.data.source === 'console' && managesSettings()}<ModelActions
        model={query.data}
      />{/if}
  {/if}
</PageHeader>
<Loaded {query}>
  {#snippet children(model)}
    {const { id, base_url, upstream_model } = $derived(model)}
    {#if model.source === 'file'}
      <FromFile noun="model" />
    {/if}
    <div class="panel padded stack">
      <Facts>
        <Fact label="Resource"><code>{model.resource}</code></Fact>
        {#if base_url}
          <Fact label="Base address"><code><Untrusted text={base_url} /></code></Fact>
        {/if}
        <Fact label="Provider’s name"><Untrusted text={upstream_model} /></Fact>
        <Fact label="API key">{model.has_api_key ? 'In the vault' : 'None'}</Fact>
        <Fact label="Price">
          {priceOf(model)}
          {#if model.micros_per_million_tokens}<span class="muted">per million tokens</span>{/if}
        </Fact>
        {#if model.max_output_tokens}
          <Fact label="Output limit">{model.max_output_tokens.toLocaleString('en')} tokens</Fact>
        {/if}
        <Fact label="Teams">
          <div class="row">
            {#each model.teams as team (team)}
              <a href="/teams/{team}">{team}</a>
            {:else}
              <span>None yet. Add it to the allowance of a <a href="/teams">team</a>.</span>
            {/each}
          </div>
        </Fact>
      </Facts>
      {#if base_url}<ModelTest body={{ id, base_url, upstream_model }} />{/if}
    </div>
    <CallModel {id} />
  {/snippet}
</Loaded>
