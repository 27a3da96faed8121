<script lang="ts">
  import Button from '#lib/ui/Button.svelte';
  import TextField from '#lib/ui/TextField.svelte';
  import type { Choice, ImportEntry } from './choice.svelte.ts';

  const { choice, nameError }: { choice: Choice; nameError?: string } = $props();

  const versionHint = $derived.by(() => {
    if (choice.lookUp.pending) return 'Asking the registry…';
    if (choice.offered) return `The current version is ${choice.offered}.`;
    if (choice.offered === null || choice.lookUp.error)
      return 'The registry gave no version. Enter an exact one.';
    return 'The file pins none. Enter an exact one.';
  });

  function hintFor({ description, secret, required }: ImportEntry['fields'][number]) {
    const hints = [description, !required && 'Optional.', secret && 'Goes to the vault.'];
    return hints.filter(Boolean).join(' ') || undefined;
  }
</script>

<div class="fields">
  <TextField label="Name" required maxlength={40} error={nameError} bind:value={choice.connector} />
  {#if choice.needsVersion}
    <div class="stack tight">
      <TextField label="Version" required hint={versionHint} bind:value={choice.version} />
      {#if !choice.offered && !choice.lookUp.pending}
        <div><Button onclick={() => choice.lookUp.run()}>Look up the version</Button></div>
      {/if}
    </div>
  {/if}
  {#each choice.entry.fields as field (field.name)}
    <div class="stack tight">
      <TextField
        label={field.name}
        type={field.secret ? 'password' : 'text'}
        autocomplete={field.secret ? 'new-password' : 'off'}
        required={field.required}
        disabled={choice.leftOut[field.name]}
        hint={hintFor(field)}
        bind:value={choice.fields[field.name]}
      />
      {#if field.required && (field.place === 'header' || field.place === 'variable')}
        <label class="choice small">
          <input type="checkbox" bind:checked={choice.leftOut[field.name]} />
          Leave this {field.place} out
        </label>
      {/if}
    </div>
  {/each}
</div>

<style>
  .fields {
    display: grid;
    grid-template-columns: repeat(auto-fill, minmax(min(15rem, 100%), 1fr));
    align-items: start;
    gap: 1rem;
    overflow-wrap: anywhere;
  }
</style>
