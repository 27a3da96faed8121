<script lang="ts">
  import Braces from '@lucide/svelte/icons/braces';
  import { toolAddress } from '#lib/access/addresses.ts';
  import { Action } from '#lib/api/action.svelte.ts';
  import { api } from '#lib/api/client.ts';
  import type { Body, Connector, Tool } from '#lib/api/types.ts';
  import { shortHash } from '#lib/format.ts';
  import { toolStates } from '#lib/labels.ts';
  import { managesSettings } from '#lib/session.ts';
  import AutoExecute from '#lib/models/AutoExecute.svelte';
  import Badge from '#lib/ui/Badge.svelte';
  import Button from '#lib/ui/Button.svelte';
  import Untrusted from '#lib/ui/Untrusted.svelte';
  import { changeTo, type Kind, kindOf } from './kind.ts';
  import KindBadges from './KindBadges.svelte';
  import KindFields from './KindFields.svelte';
  import ToolWords from './ToolWords.svelte';

  type Review = Body<'PATCH /api/connectors/{name}/tools/{tool}'>;

  const { connector, tool, onopen }: { connector: Connector; tool: Tool; onopen: () => void } =
    $props();
  const review = new Action((body: Review) =>
    api('PATCH /api/connectors/{name}/tools/{tool}', {
      params: { name: connector.name, tool: tool.name },
      body,
    }),
  );

  /** What was chosen and is not stored yet. For an unapproved tool, it goes with the approval. */
  let chosen = $state.raw<Kind>();
  const kind = $derived(chosen ?? kindOf(tool));
  const isEditable = $derived(connector.source === 'console');
  const mayClassify = $derived(isEditable && managesSettings());
  const hashes = $derived(
    [...new Set([tool.declared_hash, tool.discovered_hash])].filter((hash) => hash !== null),
  );

  let lastSave = Promise.resolve();

  function save(change: Review) {
    const saved = chosen;
    lastSave = lastSave.then(async () => {
      await review.runOrToast({ ...(saved && changeTo(saved, tool)), ...change });
      if (chosen === saved) chosen = undefined;
    });
  }

  function choose(next: Kind) {
    chosen = next;
    if (tool.declared_hash) save({});
  }

  /** By the second click of a double click, another button or another tool may be in this place. */
  function saveOnce(click: MouseEvent, change: Review) {
    if (click.detail <= 1) save(change);
  }
</script>

<div class="row">
  <div class="words">
    <div class="row tight">
      <strong>
        {#if tool.state === 'matched' && connector.enabled}
          <a href={toolAddress({ connector: connector.name, name: tool.name })}>
            <Untrusted text={tool.name} />
          </a>
        {:else}
          <Untrusted text={tool.name} />
        {/if}
      </strong>
      <Badge {...toolStates(connector)[tool.state]} />
      {#if tool.is_new}<Badge tone="accent">New</Badge>{/if}
      {#if tool.destructive}<Badge tone="danger">Destructive</Badge>{/if}
      {#if tool.auto_execute && !mayClassify}<Badge>Runs inside model calls</Badge>{/if}
      <code class="small muted">{hashes.map(shortHash).join(' → ')}</code>
    </div>
    <ToolWords {tool} brief={tool.state === 'matched'} />
    {#if mayClassify && tool.state === 'matched'}<AutoExecute
        connector={connector.name}
        {tool}
      />{/if}
  </div>
  {#if kind && mayClassify}
    <KindFields tool={tool.name} disabled={review.pending} bind:kind={() => kind, choose} />
  {:else if kind && tool.declared_hash}
    <KindBadges {kind} />
  {/if}
  <div class="actions">
    {#if tool.needs_admin && tool.discovered_hash && !managesSettings()}
      <span class="small muted">An admin must approve it</span>
    {:else if hashes.length > 1}
      <Button variant="primary" aria-label="Review {tool.name}" onclick={onopen}>Review</Button>
    {:else if isEditable && (tool.state === 'matched' || tool.state === 'missing')}
      <Button
        aria-label="Disable {tool.name}"
        onclick={(click) => saveOnce(click, { state: 'disabled' })}
      >
        Disable
      </Button>
    {:else if isEditable && tool.discovered_hash}
      {const hash = $derived(tool.discovered_hash)}
      <Button
        variant={tool.is_new ? 'primary' : 'secondary'}
        aria-label="Approve {tool.name}"
        onclick={(click) => saveOnce(click, { state: 'approved', hash })}
      >
        Approve
      </Button>
    {/if}
    <Button
      variant="ghost"
      icon={Braces}
      aria-label="Definition of {tool.name}"
      title="Definition"
      onclick={onopen}
    />
  </div>
</div>

<style>
  .words {
    flex: 1 1 16rem;
    min-width: 0;
  }
  .actions {
    display: grid;
    grid-template-columns: 5rem auto;
    gap: 0.25rem;
    margin-left: auto;
  }
  .actions > :global(:last-child) {
    grid-column: 2;
  }
  @media (width < 48rem) {
    .actions:has(> :global(:only-child)) {
      display: block;
      margin-inline: auto -0.5rem;
    }
  }
</style>
