<!-- @component Whether an approved tool may run inside a model call. -->
<script lang="ts">
  import { Action } from '#lib/api/action.svelte.ts';
  import { api } from '#lib/api/client.ts';
  import type { Tool } from '#lib/api/types.ts';

  const { connector, tool }: { connector: string; tool: Tool } = $props();
  let chosen = $state<boolean>();
  const save = new Action(() =>
    api('PATCH /api/connectors/{name}/tools/{tool}', {
      params: { name: connector, tool: tool.name },
      body: { auto_execute: chosen },
    }),
  );
  const isUnattended = $derived(tool.classification === 'action' && tool.approval === 'none');

  async function choose(isOn: boolean) {
    chosen = isOn;
    await save.runOrToast();
    chosen = undefined;
  }
</script>

<label class="choice small muted">
  <input
    type="checkbox"
    aria-label="May run inside model calls: {tool.name}"
    disabled={save.pending}
    bind:checked={() => chosen ?? tool.auto_execute, (isOn) => void choose(isOn)}
  />
  <span>
    May run inside model calls{#if isUnattended && tool.auto_execute}<strong data-tone="warning">
        · with no person’s approval
      </strong>{/if}
  </span>
</label>

<style>
  label {
    width: fit-content;
    margin-top: 0.25rem;
  }
  strong {
    margin-left: 0.25em;
    color: var(--tone);
  }
</style>
