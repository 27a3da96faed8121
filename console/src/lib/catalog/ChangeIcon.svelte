<!-- @component A connector's icon, as a button that lets an admin upload another. -->
<script lang="ts">
  import { Action } from '#lib/api/action.svelte.ts';
  import { api } from '#lib/api/client.ts';
  import IconField from '#lib/connectors/IconField.svelte';
  import Button from '#lib/ui/Button.svelte';
  import Dialog from '#lib/ui/Dialog.svelte';
  import Notice from '#lib/ui/Notice.svelte';
  import ServerIcon, { reloadIcon } from './ServerIcon.svelte';

  const { name, rem }: { name: string; rem?: number } = $props();
  const key = $derived(`connector:${name}`);
  let isOpen = $state(false);

  const change = new Action(async (data?: string) => {
    const params = { name };
    if (data) await api('PUT /api/connectors/{name}/icon', { params, body: { icon_data: data } });
    else await api('DELETE /api/connectors/{name}/icon', { params });
    reloadIcon(key);
    isOpen = false;
  });

  function upload(data: string | undefined) {
    if (data) void change.run(data);
  }
</script>

<button
  type="button"
  title="Change icon"
  aria-label="Change the icon of {name}"
  onclick={() => (isOpen = true)}
>
  <ServerIcon {key} {name} {rem} />
</button>
{#if isOpen}
  <Dialog title="Icon of {name}" onclose={() => (isOpen = false)}>
    <IconField bind:data={() => undefined, upload} />
    {#if change.error}<Notice tone="danger">{change.error.message}</Notice>{/if}
    <div>
      <Button busy={change.pending} onclick={() => change.run()}>Use the default icon</Button>
    </div>
  </Dialog>
{/if}

<style>
  button {
    position: relative;
    z-index: 1;
    padding: 0;
    border: 0;
    border-radius: 24%;
    background: none;
    cursor: pointer;
  }
  button:hover {
    box-shadow: 0 0 0 2px var(--line-strong);
  }
</style>
