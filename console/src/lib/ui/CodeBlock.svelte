<script lang="ts">
  import CopyButton from './CopyButton.svelte';
  import Untrusted from './Untrusted.svelte';

  const { text, label }: { text: string; label: string } = $props();
</script>

<figure aria-label={label}>
  <pre><Untrusted {text} /></pre>
  <CopyButton {text} {label} />
</figure>

<style>
  figure {
    display: flex;
    padding: 0.1875rem;
    border: 1px solid var(--line);
    border-radius: var(--radius);
    background: var(--sunken);
  }
  pre {
    flex: 1;
    min-width: 0;
    padding: 0.4375rem 0.625rem;
    white-space: pre-wrap;
  }
</style>
