<script lang="ts">
  import Plus from '@lucide/svelte/icons/plus';
  import X from '@lucide/svelte/icons/x';
  import Button from '#lib/ui/Button.svelte';
  import type { ConnectionDraft } from './connection.ts';

  interface Props {
    headers: ConnectionDraft['headers'];
    /** A local server's variables are entered the same way. */
    noun?: 'header' | 'variable';
  }

  let { headers = $bindable(), noun = 'header' }: Props = $props();
</script>

<fieldset class="stack tight">
  <legend>{noun === 'header' ? 'Headers' : 'Variables'}</legend>
  {#each headers as header, index (header)}
    <div class="row">
      <input
        class="text"
        aria-label="Name of {noun} {index + 1}"
        placeholder={noun === 'header' ? 'X-Api-Key' : 'API_KEY'}
        spellcheck="false"
        bind:value={header.name}
      />
      <input
        class="text"
        aria-label="Value of {noun} {index + 1}"
        type={header.secret ? 'password' : 'text'}
        autocomplete="new-password"
        placeholder={header.secret && header.stored ? header.stored : 'Value'}
        bind:value={header.value}
      />
      <!-- A stored secret has no value here that could become a plain one. -->
      <label class="choice">
        <input type="checkbox" disabled={!!header.stored} bind:checked={header.secret} />Secret
      </label>
      <Button
        variant="ghost"
        icon={X}
        aria-label="Remove {noun} {index + 1}"
        onclick={() => headers.splice(index, 1)}
      />
    </div>
  {/each}
  <div>
    <Button icon={Plus} onclick={() => headers.push({ name: '', value: '', secret: true })}>
      Add {noun}
    </Button>
  </div>
</fieldset>

<style>
  .text {
    flex: 1 1 9rem;
  }
</style>
