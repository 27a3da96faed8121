<script lang="ts">
  import type { Approval } from '#lib/api/types.ts';
  import { prettyJson } from '#lib/format.ts';
  import { revealHidden } from '#lib/hidden-characters.ts';
  import CodeBlock from '#lib/ui/CodeBlock.svelte';
  import Notice from '#lib/ui/Notice.svelte';
  import Segments from '#lib/ui/Segments.svelte';
  import ArgumentValue from './ArgumentValue.svelte';

  /** Larger arguments could need more elements than a page can draw, so they are shown as JSON. */
  const MOST_READABLE_BYTES = 32 * 1024;
  const VIEWS = { readable: { label: 'Readable' }, json: { label: 'JSON' } };

  const { approval }: { approval: Approval } = $props();
  let view = $state<keyof typeof VIEWS>('readable');
  const json = $derived(prettyJson(approval.arguments));
  const isLarge = $derived(approval.arguments_bytes > MOST_READABLE_BYTES);
  const hidesCharacters = $derived(revealHidden(json).some((part) => part.hidden));
</script>

<div class="stack tight">
  <div class="row spread">
    <h3>Arguments</h3>
    {#if isLarge}
      <span class="small muted">
        {Math.round(approval.arguments_bytes / 1024).toLocaleString('en')} KiB, shown whole
      </span>
    {:else if json !== '{}'}
      <Segments label="Show arguments as" labels={VIEWS} bind:value={view} />
    {/if}
  </div>
  {#if hidesCharacters}
    <Notice tone="warning">
      The arguments hold characters that are normally invisible. Each is shown by its code.
    </Notice>
  {/if}
  {#if json === '{}'}
    <p class="muted">This call has no arguments.</p>
  {:else if isLarge || view === 'json'}
    <CodeBlock label="arguments" text={json} />
  {:else}
    <ArgumentValue value={approval.arguments} />
  {/if}
</div>
