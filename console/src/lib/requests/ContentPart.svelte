<script lang="ts">
  import Download from '@lucide/svelte/icons/download';
  import { prettyJson } from '#lib/format.ts';
  import Button from '#lib/ui/Button.svelte';
  import CodeBlock from '#lib/ui/CodeBlock.svelte';

  /** A result can be many megabytes, and drawing it all would stall the page. */
  const MOST_SHOWN = 50_000;

  const { title, value, request }: { title: string; value: unknown; request: string } = $props();
  const label = $derived(title.toLowerCase());
  const json = $derived(prettyJson(value));

  function download() {
    const href = URL.createObjectURL(new Blob([json], { type: 'application/json' }));
    Object.assign(document.createElement('a'), {
      href,
      download: `${request}-${label}.json`,
    }).click();
    URL.revokeObjectURL(href);
  }
</script>

<div class="stack tight">
  <h3>{title}</h3>
  {#if json.length > MOST_SHOWN}
    <div class="row">
      <Button icon={Download} onclick={download}>Download the {label}</Button>
      <span class="small muted">
        Below are the first {MOST_SHOWN.toLocaleString('en')} of {json.length.toLocaleString('en')} characters.
      </span>
    </div>
  {/if}
  <CodeBlock {label} text={json.slice(0, MOST_SHOWN)} />
</div>
