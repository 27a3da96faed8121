<script lang="ts">
  import { page } from '$app/state';
  import Doorway from '#lib/shell/Doorway.svelte';
  import Button from '#lib/ui/Button.svelte';
</script>

{#if page.status === 404}
  <Doorway title="There is no such page" description="The address may be mistyped, or out of date.">
    <Button href="/">Go home</Button>
  </Doorway>
{:else}
  <Doorway title="This page could not be opened" description={page.error?.message}>
    <Button onclick={() => location.reload()}>Try again</Button>
  </Doorway>
{/if}
