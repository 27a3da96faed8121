<script lang="ts">
  import OwnAccountsField from '#lib/accounts/OwnAccountsField.svelte';
  import type { ApiError } from '#lib/api/client.ts';
  import { TRANSPORTS } from '#lib/labels.ts';
  import OAuthFields from '#lib/oauth/OAuthFields.svelte';
  import { managesSettings } from '#lib/session.ts';
  import Options from '#lib/ui/Options.svelte';
  import SelectField from '#lib/ui/SelectField.svelte';
  import TextField from '#lib/ui/TextField.svelte';
  import type { ConnectionDraft } from './connection.ts';
  import HeaderFields from './HeaderFields.svelte';
  import TimeoutField from './TimeoutField.svelte';

  const AUTH_KINDS = {
    none: { label: 'None' },
    oauth: { label: 'OAuth' },
    token: { label: 'Bearer token' },
    headers: { label: 'Headers' },
  };

  let {
    draft = $bindable(),
    storedToken,
    error,
  }: { draft: ConnectionDraft; storedToken?: string | null; error?: ApiError } = $props();

  function offerFirstHeader() {
    if (draft.auth === 'headers' && draft.headers.length === 0)
      draft.headers.push({ name: '', value: '', secret: true });
  }
</script>

<TextField
  label="Address"
  inputmode="url"
  required
  placeholder="https://mcp.example.com/mcp"
  error={error?.fields.url}
  bind:value={draft.url}
/>
<div class="columns">
  <SelectField label="Authentication" bind:value={draft.auth} onchange={offerFirstHeader}>
    <Options labels={AUTH_KINDS} />
  </SelectField>
  <SelectField label="Transport" bind:value={draft.transport}>
    <Options labels={TRANSPORTS} />
  </SelectField>
  <TimeoutField bind:seconds={draft.timeoutSeconds} {error} />
</div>
{#if draft.auth === 'token'}
  <TextField
    label="Token"
    type="password"
    autocomplete="new-password"
    required={!storedToken}
    placeholder={storedToken}
    hint={storedToken
      ? 'Leave it empty to keep the stored token.'
      : 'It goes to the vault, and is never shown again.'}
    bind:value={draft.token}
  />
{/if}
{#if draft.auth === 'oauth'}<OAuthFields bind:oauth={draft.oauth} />{/if}
{#if draft.auth !== 'none'}<HeaderFields bind:headers={draft.headers} />{/if}
{#if draft.auth !== 'none' && managesSettings()}
  <OwnAccountsField bind:checked={draft.ownAccounts} />
{/if}
