<!-- @component Asks before a person leaves a page, or closes a dialog, that holds unsaved work. -->
<script lang="ts">
  import { afterNavigate, beforeNavigate, goto } from '$app/navigation';
  import Button from '#lib/ui/Button.svelte';
  import Dialog from '#lib/ui/Dialog.svelte';
  import { hasUnsavedWork, loss } from '#lib/ui/unsaved.svelte.ts';

  let isDiscarded = false;
  afterNavigate(() => (isDiscarded = false));

  // `goto` is the console's own step, such as after a save or when the session has ended.
  beforeNavigate((navigation) => {
    const { type, from, to } = navigation;
    if (type === 'goto' || isDiscarded || !hasUnsavedWork()) return;
    if (to?.url.pathname === from?.url.pathname) return;
    navigation.cancel();
    // For a closed tab or a reload, the browser asks.
    if (!to) return;
    loss.proceed = () => {
      isDiscarded = true;
      if (navigation.type === 'popstate') history.go(navigation.delta);
      else if (navigation.willUnload) location.assign(to.url);
      else void goto(to.url);
    };
  });

  const stay = () => (loss.proceed = undefined);
  function discard() {
    loss.proceed?.();
    stay();
  }
</script>

{#if loss.proceed}
  <Dialog title="Discard your changes?" onclose={stay}>
    <p class="muted">What you entered has not been saved.</p>
    <div class="row">
      <Button variant="danger" onclick={discard}>Discard</Button>
      <Button onclick={stay}>Keep editing</Button>
    </div>
  </Dialog>
{/if}
