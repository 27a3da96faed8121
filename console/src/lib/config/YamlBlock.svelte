<script lang="ts">
  import CopyButton from '#lib/ui/CopyButton.svelte';

  interface Props {
    label: string;
    /** Left out while it is being read. The last text then stays, but cannot be copied. */
    yaml: string | undefined;
  }

  const { label, yaml }: Props = $props();
  let shown = $state('');
  $effect(() => {
    if (yaml !== undefined) shown = yaml;
  });
</script>

<div class="panel divided">
  <div class="row spread bar">
    <span class="small muted">{label}</span>
    <CopyButton text={shown} label="YAML" worded disabled={yaml === undefined} />
  </div>
  <!-- svelte-ignore a11y_no_noninteractive_tabindex (it scrolls, so the keyboard must reach it) -->
  <pre role="region" aria-label={label} aria-busy={yaml === undefined} tabindex="0">{shown}</pre>
</div>

<style>
  .bar {
    padding: 0.5rem 0.5rem 0.5rem 1.125rem;
  }
  pre {
    max-height: 28rem;
    padding: 0.75rem 1.125rem;
    overflow: auto;
    border-radius: 0 0 var(--radius-large) var(--radius-large);
    background: var(--sunken);
  }
</style>
