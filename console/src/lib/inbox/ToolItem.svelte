<!-- @component A new or changed tool, with all that must be read before it is approved. -->
<script lang="ts">
  import { Action } from '#lib/api/action.svelte.ts';
  import { api } from '#lib/api/client.ts';
  import { read } from '#lib/api/queries.ts';
  import type { Item, Tool } from '#lib/api/types.ts';
  import { prettyJson } from '#lib/format.ts';
  import { changeTo, type Kind, kindOf } from '#lib/tools/kind.ts';
  import KindFields from '#lib/tools/KindFields.svelte';
  import ToolWords from '#lib/tools/ToolWords.svelte';
  import Button from '#lib/ui/Button.svelte';
  import CodeBlock from '#lib/ui/CodeBlock.svelte';
  import Diff from '#lib/ui/Diff.svelte';
  import Loaded from '#lib/ui/Loaded.svelte';
  import Notice from '#lib/ui/Notice.svelte';

  const { item, tool }: { item: Item<'GET /api/inbox'>; tool: Tool } = $props();

  const params = $derived({ name: item.connector, tool: tool.name });
  const query = read('GET /api/connectors/{name}/tools/{tool}', () => ({ params }));
  /** Nothing can be approved until the version on the screen is the one that would be. */
  const isShown = $derived(query.data?.discovered_hash === tool.discovered_hash);

  let chosen = $state.raw<Kind>();
  const kind = $derived(chosen ?? kindOf(tool));

  const review = new Action((state: 'approved' | 'disabled') =>
    api('PATCH /api/connectors/{name}/tools/{tool}', {
      params,
      body: {
        state,
        hash: tool.discovered_hash ?? undefined,
        ...(state === 'approved' && chosen && changeTo(chosen, tool)),
      },
    }),
  );
</script>

<Loaded {query}>
  {#snippet children({ declared_definition: before, discovered_definition: after })}
    {#if before}
      <Diff before={prettyJson(before)} after={prettyJson(after)} />
    {:else}
      <ToolWords {tool} />
      <details>
        <summary class="small">Whole definition</summary>
        <CodeBlock label="definition of {tool.name}" text={prettyJson(after)} />
      </details>
    {/if}
  {/snippet}
</Loaded>
{#if kind?.approval === 'none' && kind.classification !== 'action' && !tool.read_only}
  <Notice tone="warning">
    This version does not say that it only reads, and it would run without a person’s approval.
  </Notice>
{/if}
{#if item.source === 'file'}
  <div class="row">
    <Button variant="primary" href="/connectors/{item.connector}">Declare</Button>
    <span class="small muted">This connector’s tools are approved in the organization’s file.</span>
  </div>
{:else}
  <div class="row spread">
    {#if kind}
      <KindFields tool={tool.name} bind:kind={() => kind, (next) => (chosen = next)} />
    {/if}
    <div class="row">
      <Button aria-label="Keep blocked: {tool.name}" onclick={() => review.runOrToast('disabled')}>
        Keep blocked
      </Button>
      <Button
        variant="primary"
        aria-label="Approve {tool.name}"
        disabled={!isShown}
        busy={review.pending}
        onclick={() => review.runOrToast('approved')}
      >
        Approve
      </Button>
    </div>
  </div>
{/if}
