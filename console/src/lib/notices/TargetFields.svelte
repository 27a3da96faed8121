<script lang="ts">
  import Options from '#lib/ui/Options.svelte';
  import SelectField from '#lib/ui/SelectField.svelte';
  import TextField from '#lib/ui/TextField.svelte';
  import { type TargetDraft, USUAL_PORTS } from './target.ts';
  import { SECURITIES, type Security } from './words.ts';

  interface Props {
    draft: TargetDraft;
    errors?: Partial<Record<string, string>>;
    /** Whether a secret is stored already. */
    isEdit?: boolean;
  }

  let { draft = $bindable(), errors = {}, isEdit = false }: Props = $props();

  function choose(security: Security) {
    if (draft.port === USUAL_PORTS[draft.security]) draft.port = USUAL_PORTS[security];
    draft.security = security;
  }
</script>

{#if draft.kind === 'email'}
  <TextField
    label="SMTP server"
    required
    placeholder="smtp.example.com"
    error={errors['target.host']}
    bind:value={draft.host}
  />
  <div class="columns">
    <SelectField label="Encryption" bind:value={() => draft.security, choose}>
      <Options labels={SECURITIES} />
    </SelectField>
    <TextField
      label="Port"
      type="number"
      required
      min={1}
      max={65535}
      error={errors['target.port']}
      bind:value={draft.port}
    />
  </div>
  <div class="columns">
    <TextField
      label="User name"
      hint="Leave it empty if the server needs none."
      error={errors['target.username']}
      bind:value={draft.username}
    />
    <TextField
      label="Password"
      type="password"
      autocomplete="new-password"
      hint={isEdit ? 'Leave it empty to keep it.' : 'Stored encrypted.'}
      error={errors['target.password']}
      bind:value={draft.password}
    />
  </div>
  <TextField
    label="Sender"
    type="email"
    required
    placeholder="sluice@example.com"
    error={errors['target.from']}
    bind:value={draft.from}
  />
{:else}
  <TextField
    label={draft.kind === 'slack' ? 'Incoming webhook URL' : 'URL'}
    type="url"
    required={!isEdit}
    placeholder={draft.kind === 'slack' ? 'https://hooks.slack.com/services/…' : 'https://'}
    hint={isEdit ? 'Leave it empty to keep it.' : 'Stored encrypted, and not shown again.'}
    error={errors['target.url']}
    bind:value={draft.url}
  />
{/if}
