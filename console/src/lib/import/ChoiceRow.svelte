<script lang="ts">
  import Badge from '#lib/ui/Badge.svelte';
  import Notice from '#lib/ui/Notice.svelte';
  import type { Tone } from '#lib/ui/types.ts';
  import Untrusted from '#lib/ui/Untrusted.svelte';
  import type { Choice, ImportResult } from './choice.svelte.ts';
  import ChoiceFields from './ChoiceFields.svelte';

  const STATUSES: Record<ImportResult['status'], { label: string; tone: Tone }> = {
    connected: { label: 'Connected', tone: 'success' },
    awaiting_authorization: { label: 'Awaiting authorization', tone: 'warning' },
    exists: { label: 'Already there', tone: 'neutral' },
    skipped: { label: 'Skipped', tone: 'neutral' },
    failed: { label: 'Failed', tone: 'danger' },
  };

  const { choice, nameError }: { choice: Choice; nameError?: string } = $props();
  const { entry, result } = $derived(choice);
  const pinned = $derived([entry.package, entry.version].filter(Boolean).join('@'));
  const command = $derived([entry.runner, pinned, entry.entry, ...entry.args].filter(Boolean));
  const secrets = $derived([...entry.headers, ...entry.env].filter(({ secret }) => secret));
</script>

<div class="padded stack" role="group" aria-label={entry.name}>
  <div class="stack tight">
    <div class="row spread">
      <div class="row">
        <label class="choice">
          <input type="checkbox" disabled={choice.isDone} bind:checked={choice.ticked} />
          <strong>{entry.name}</strong>
        </label>
        <Badge label={entry.kind === 'remote' ? 'Remote' : 'Local'} />
        {#if result}
          <Badge {...STATUSES[result.status]} />
        {:else if entry.existing}
          <Badge label="Already there" />
        {:else if entry.disabled}
          <Badge label="Switched off in the file" />
        {:else if entry.same_as !== null}
          <Badge label="Same as one above" />
        {/if}
      </div>
      {#if result?.connector ?? entry.existing}
        {const name = $derived(result?.connector ?? entry.existing)}
        <a href="/connectors/{name}">
          {result?.status === 'awaiting_authorization' ? 'Authorize' : 'Open'}
          {name}
        </a>
      {/if}
    </div>
    <div class="about stack tight small muted">
      <p><code><Untrusted text={entry.url ?? command.join(' ')} /></code></p>
      {#if entry.project}<p>From the project {entry.project}</p>{/if}
      {#if secrets.length > 0}<p>To the vault: {secrets.map(({ name }) => name).join(', ')}</p>{/if}
      {#each entry.notes as note, index (index)}<p>{note}</p>{/each}
    </div>
  </div>
  {#if choice.ticked && !choice.isDone}
    <div class="about stack">
      <ChoiceFields {choice} {nameError} />
      {#if result?.error}<Notice tone="danger">{result.error.message}</Notice>{/if}
    </div>
  {/if}
</div>

<style>
  .about {
    padding-inline-start: 1.5rem;
    overflow-wrap: anywhere;
  }
</style>
