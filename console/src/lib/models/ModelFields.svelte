<script lang="ts">
  import type { ApiError } from '#lib/api/client.ts';
  import TextField from '#lib/ui/TextField.svelte';
  import { type Model, type ModelDraft, providerOf } from './model.ts';
  import ModelTest from './ModelTest.svelte';

  interface Props {
    draft: ModelDraft;
    /** The one that is being edited. */
    stored?: Model;
    error?: ApiError;
  }

  let { draft = $bindable(), stored, error }: Props = $props();
  const hasMoved = $derived(draft.baseUrl !== stored?.base_url);
</script>

<TextField
  label="Base address"
  required
  inputmode="url"
  placeholder="https://models.example.com/v1"
  hint="Of any OpenAI-compatible API."
  error={error?.fields.base_url}
  bind:value={draft.baseUrl}
/>
<div class="columns">
  <TextField
    label="Provider’s model name"
    required
    hint="What Sluice sends as the model."
    error={error?.fields.upstream_model}
    bind:value={draft.upstreamModel}
  />
  <TextField
    label="API key"
    type="password"
    autocomplete="new-password"
    disabled={draft.removesKey}
    hint={!stored?.has_api_key
      ? 'Kept in the vault. Leave it empty if the provider needs none.'
      : hasMoved
        ? 'The stored key does not follow to a new address. Enter it again.'
        : 'Leave it empty to keep the stored key.'}
    error={error?.fields.api_key}
    bind:value={draft.key}
  />
</div>
{#if stored?.has_api_key}
  <label class="choice">
    <input type="checkbox" bind:checked={draft.removesKey} />Remove the stored key
  </label>
{/if}
<ModelTest body={{ ...providerOf(draft), id: stored?.id }} />
<div class="columns">
  <TextField
    label="Input price in $"
    type="number"
    min="0"
    step="any"
    placeholder="No price"
    required={draft.outputPrice !== null}
    hint="For a million tokens. Under a spend cap, a model that has no price is refused."
    bind:value={draft.inputPrice}
  />
  <TextField
    label="Output price in $"
    type="number"
    min="0"
    step="any"
    placeholder="No price"
    required={draft.inputPrice !== null}
    hint="For a million tokens."
    bind:value={draft.outputPrice}
  />
  <TextField
    label="Output limit in tokens"
    type="number"
    min="1"
    placeholder="4096"
    hint="Under a spend cap, for a request that sets no limit of its own."
    error={error?.fields.max_output_tokens}
    bind:value={draft.maxOutputTokens}
  />
</div>
