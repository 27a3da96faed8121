<script lang="ts">
  import { Action } from '#lib/api/action.svelte.ts';
  import { api } from '#lib/api/client.ts';
  import { read } from '#lib/api/queries.ts';
  import type { Connector } from '#lib/api/types.ts';
  import { prettyJson } from '#lib/format.ts';
  import { toolStates } from '#lib/labels.ts';
  import { managesSettings } from '#lib/session.ts';
  import Badge from '#lib/ui/Badge.svelte';
  import Button from '#lib/ui/Button.svelte';
  import CodeBlock from '#lib/ui/CodeBlock.svelte';
  import Dialog from '#lib/ui/Dialog.svelte';
  import Diff from '#lib/ui/Diff.svelte';
  import Fact from '#lib/ui/Fact.svelte';
  import Facts from '#lib/ui/Facts.svelte';
  import Loaded from '#lib/ui/Loaded.svelte';
  import Notice from '#lib/ui/Notice.svelte';
  import Untrusted from '#lib/ui/Untrusted.svelte';

  const { connector, name, onclose }: { connector: Connector; name: string; onclose: () => void } =
    $props();
  const params = $derived({ name: connector.name, tool: name });
  const query = read('GET /api/connectors/{name}/tools/{tool}', () => ({ params }));

  // Held as it was when opened, so that what is approved is what was read.
  let shown = $state.raw<typeof query.data>();
  $effect(() => {
    if (query.isFetchedAfterMount) shown ??= query.data;
  });

  const review = new Action((state: 'approved' | 'disabled') =>
    api('PATCH /api/connectors/{name}/tools/{tool}', {
      params,
      body: { state, hash: shown?.discovered_hash ?? undefined },
    }),
  );

  async function decide(state: 'approved' | 'disabled') {
    if (await review.run(state)) onclose();
    else shown = query.data;
  }
</script>

<Dialog title="Tool definition" wide {onclose}>
  <Loaded query={{ data: shown, error: query.error, refetch: query.refetch }}>
    {#snippet children(tool)}
      {const state = $derived(toolStates(connector)[tool.state])}
      {const definition = $derived(tool.discovered_definition ?? tool.declared_definition)}
      <Facts>
        <Fact label="Tool"><strong><Untrusted text={tool.name} /></strong></Fact>
        <Fact label="State">
          <Badge {...state} />
          <Untrusted text={tool.fault ?? state.hint ?? ''} />
        </Fact>
        <Fact label="Public name"><code>{tool.public_name}</code></Fact>
        {#if tool.declared_hash}<Fact label="Approved hash">
            <code>{tool.declared_hash}</code>
          </Fact>{/if}
        {#if tool.discovered_hash && tool.discovered_hash !== tool.declared_hash}
          <Fact label="Current hash"><code>{tool.discovered_hash}</code></Fact>
        {/if}
      </Facts>
      {#if tool.declared_definition && tool.discovered_definition && tool.declared_hash !== tool.discovered_hash}
        <Diff
          before={prettyJson(tool.declared_definition)}
          after={prettyJson(tool.discovered_definition)}
        />
      {:else if definition}
        {#if tool.state === 'drift'}
          <Notice>
            The server never listed the declared version, so there is nothing to compare with. Read
            this one whole.
          </Notice>
        {/if}
        <CodeBlock label="definition" text={prettyJson(definition)} />
      {/if}
      {#if review.error}<Notice tone="danger">{review.error.message}</Notice>{/if}
      {#if connector.source === 'console' && tool.discovered_hash && tool.state !== 'matched' && (managesSettings() || !tool.needs_admin)}
        <div class="row">
          <Button variant="primary" onclick={() => decide('approved')}>Approve this version</Button>
          {#if tool.state !== 'disabled'}<Button onclick={() => decide('disabled')}>
              Disable
            </Button>{/if}
        </div>
      {/if}
    {/snippet}
  </Loaded>
</Dialog>
