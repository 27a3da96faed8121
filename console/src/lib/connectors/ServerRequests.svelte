<script lang="ts">
  import { Action } from '#lib/api/action.svelte.ts';
  import { api } from '#lib/api/client.ts';
  import type { Connector } from '#lib/api/types.ts';
  import { managesSettings } from '#lib/session.ts';
  import Fact from '#lib/ui/Fact.svelte';

  type Kind = Connector['allows'][number];

  const KINDS: { kind: Kind; label: string }[] = [
    { kind: 'sampling', label: 'Sampling: run its own prompts on the agent’s model' },
    { kind: 'roots', label: 'Roots: list the folders that the agent works in' },
  ];

  const { connector }: { connector: Connector } = $props();
  // A local server would keep one agent's roots for the next.
  const offered = $derived(KINDS.filter(({ kind }) => kind !== 'roots' || !connector.stdio));

  const save = new Action((allows: Kind[]) =>
    api('PATCH /api/connectors/{name}', { params: { name: connector.name }, body: { allows } }),
  );

  async function toggle(kind: Kind, box: HTMLInputElement) {
    const others = connector.allows.filter((allowed) => allowed !== kind);
    await save.runOrToast(box.checked ? [...others, kind] : others);
    box.checked = connector.allows.includes(kind);
  }
</script>

<Fact label="Server may ask">
  <div class="stack tight">
    {#each offered as { kind, label } (kind)}
      <label class="choice">
        <input
          type="checkbox"
          checked={connector.allows.includes(kind)}
          disabled={connector.source === 'file' || !managesSettings() || save.pending}
          onchange={(event) => toggle(kind, event.currentTarget)}
        />
        {label}
      </label>
    {/each}
    <p class="small muted">It may always put a question to the agent’s user.</p>
  </div>
</Fact>
