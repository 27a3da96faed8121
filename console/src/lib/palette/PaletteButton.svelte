<script lang="ts">
  import Search from '@lucide/svelte/icons/search';
  import Button from '#lib/ui/Button.svelte';
  import Palette from './Palette.svelte';

  const KEYS = navigator.userAgent.includes('Mac') ? '⌘K' : 'Ctrl K';

  let isOpen = $state(false);

  function onkeydown(event: KeyboardEvent) {
    if (event.key !== 'k' || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    isOpen = !document.querySelector('dialog[open]');
  }
</script>

<svelte:window {onkeydown} />

<Button
  variant="ghost"
  icon={Search}
  aria-keyshortcuts="Control+K Meta+K"
  title="Go to any page, connector, tool or agent"
  onclick={() => (isOpen = true)}
>
  <span class="visually-hidden">Go to</span>
  <kbd class="wide-only">{KEYS}</kbd>
</Button>
{#if isOpen}<Palette onclose={() => (isOpen = false)} />{/if}
