<script lang="ts">
  import Braces from '@lucide/svelte/icons/braces';
  import TextCursorInput from '@lucide/svelte/icons/text-cursor-input';
  import Button from '#lib/ui/Button.svelte';
  import Field from '#lib/ui/Field.svelte';
  import Untrusted from '#lib/ui/Untrusted.svelte';
  import type { ArgumentsDraft } from './draft.svelte.ts';

  const { draft }: { draft: ArgumentsDraft } = $props();
  const id = $props.id();
  const isForm = $derived(draft.view === 'form');

  /** Enter alone starts a new line. */
  function onkeydown(event: KeyboardEvent & { currentTarget: HTMLTextAreaElement }) {
    if (event.key === 'Enter' && (event.ctrlKey || event.metaKey))
      event.currentTarget.form?.requestSubmit();
  }
  const typing = { autocapitalize: 'off', spellcheck: false, onkeydown } as const;
</script>

<div class="row spread">
  <h3>Arguments</h3>
  <Button
    icon={isForm ? Braces : TextCursorInput}
    onclick={() => draft.show(isForm ? 'json' : 'form')}
  >
    {isForm ? 'Edit as JSON' : 'Edit as a form'}
  </Button>
</div>
{#if !isForm}
  <Field label="JSON" error={draft.jsonFault}>
    {#snippet children(control)}
      <textarea class="json whole" {...control} {...typing} bind:value={draft.json}></textarea>
    {/snippet}
  </Field>
{:else}
  {#each draft.fields as field, index (field.name)}
    {const fault = $derived(draft.fieldFaults[index])}
    {const control = $derived({
      id: `${id}-${index}`,
      required: field.isRequired,
      'aria-invalid': !!fault,
      'aria-describedby': `${id}-${index}-note`,
    })}
    <div class="stack tight">
      <div class="row">
        <label for={control.id}><code><Untrusted text={field.name} /></code></label>
        {#if !field.isRequired}<span class="small muted">optional</span>{/if}
      </div>
      {#if field.kind === 'choice'}
        <select {...control} bind:value={draft.texts[index]}>
          <option value="">{field.placeholder ?? 'Not set'}</option>
          {#each field.choices as choice, place (place)}
            {const json = $derived(JSON.stringify(choice))}
            <option value={json}>{typeof choice === 'string' && choice ? choice : json}</option>
          {/each}
        </select>
      {:else if field.kind === 'number'}
        <input
          {...control}
          autocomplete="off"
          placeholder={field.placeholder ?? 'A number'}
          bind:value={draft.texts[index]}
        />
      {:else}
        <textarea
          class={{ json: field.kind === 'json' }}
          rows="1"
          placeholder={field.placeholder}
          {...control}
          {...typing}
          bind:value={draft.texts[index]}></textarea>
      {/if}
      <p id={control['aria-describedby']} class={['small', fault ? 'fault' : 'muted']}>
        {#if fault ?? field.description}<Untrusted text={fault ?? field.description ?? ''} />{/if}
      </p>
    </div>
  {:else}
    <p class="muted">This tool names no arguments.</p>
  {/each}
{/if}

<style>
  textarea {
    display: block;
    field-sizing: content;
    max-height: 24rem;
    resize: vertical;
  }
  .json {
    font-family: var(--font-mono);
  }
  .whole {
    min-height: 8rem;
  }
  label {
    min-width: 0;
    font-weight: 500;
  }
  p:empty {
    display: none;
  }
  .fault {
    color: var(--danger);
  }
</style>
