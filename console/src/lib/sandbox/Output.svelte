<script lang="ts">
  import Untrusted from '#lib/ui/Untrusted.svelte';

  const { lines }: { lines: string[] } = $props();
</script>

<!-- A region that scrolls must take the focus, or a keyboard cannot scroll it. -->
<!-- svelte-ignore a11y_no_noninteractive_tabindex -->
<div role="region" aria-label="Output of the server" tabindex="0">
  <pre><Untrusted text={lines.join('\n')} /></pre>
</div>

<style>
  div {
    display: flex;
    /* Keeps the end in view as lines arrive. */
    flex-direction: column-reverse;
    max-height: 16rem;
    overflow-y: auto;
    padding: 0.5rem 0.75rem;
    border: 1px solid var(--line);
    border-radius: var(--radius);
    background: var(--sunken);
  }
  pre {
    white-space: pre-wrap;
  }
</style>
