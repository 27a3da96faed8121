<script lang="ts">
  import { prettyJson } from '#lib/format.ts';
  import { revealHidden } from '#lib/hidden-characters.ts';
  import CodeBlock from '#lib/ui/CodeBlock.svelte';
  import Notice from '#lib/ui/Notice.svelte';
  import Segments from '#lib/ui/Segments.svelte';
  import ArgumentValue from './ArgumentValue.svelte';

  /** Larger arguments could need more elements than a page can draw, so they are shown as JSON. */
  const MOST_READABLE_BYTES = 32 * 1024;
  const VIEWS = { readable: { label: 'Readable' }, json: { label: 'JSON' } };

  interface Props {
    /** In the plural, as in "Arguments". */
    title: string;
    value: unknown;
    bytes: number;
    hint?: string;
  }

  const { title, value, bytes, hint }: Props = $props();
  const noun = $derived(title.toLowerCase());
  let view = $state<keyof typeof VIEWS>('readable');
  const json = $derived(prettyJson(value));
  const isLarge = $derived(bytes > MOST_READABLE_BYTES);
  const hidesCharacters = $derived(revealHidden(json).some((part) => part.hidden));
</script>

<div class="stack tight">
  <div class="row spread">
    <h3>{title}</h3>
    {#if isLarge}
      <span class="small muted">
        {Math.round(bytes / 1024).toLocaleString('en')} KiB, shown whole
      </span>
    {:else if json !== '{}'}
      <Segments label="Show {noun} as" labels={VIEWS} bind:value={view} />
    {/if}
  </div>
  {#if hint}<p class="small muted">{hint}</p>{/if}
  {#if hidesCharacters}
    <Notice tone="warning">
      The {noun} hold characters that are normally invisible. Each is shown by its code.
    </Notice>
  {/if}
  {#if json === '{}'}
    <p class="muted">This call has no arguments.</p>
  {:else if isLarge || view === 'json'}
    <CodeBlock label={noun} text={json} />
  {:else}
    <ArgumentValue {value} />
  {/if}
</div>
