<script lang="ts">
  import { Action } from '#lib/api/action.svelte.ts';
  import { api } from '#lib/api/client.ts';
  import type { Reply } from '#lib/api/types.ts';
  import CodeBlock from '#lib/ui/CodeBlock.svelte';
  import Form from '#lib/ui/Form.svelte';
  import Options from '#lib/ui/Options.svelte';
  import Section from '#lib/ui/Section.svelte';
  import SelectField from '#lib/ui/SelectField.svelte';
  import TextField from '#lib/ui/TextField.svelte';
  import { toast } from '#lib/ui/toasts.svelte.ts';
  import { untrack } from 'svelte';
  import GroupMappings from './GroupMappings.svelte';

  type Settings = Reply<'GET /api/sso'>;

  const ADMISSIONS = {
    mapped: { label: 'Invited people, and anyone in a mapped group' },
    invited: { label: 'Only invited people' },
    anyone: { label: 'Anyone whom the provider signs in' },
  };
  const BLANK: NonNullable<Settings['provider']> = {
    label: '',
    issuer: '',
    client_id: '',
    has_client_secret: false,
    scope: 'openid email profile',
    groups_claim: 'groups',
    mappings: [],
    admits: 'mapped',
    vouches_for_email: false,
    required: false,
  };

  const { settings }: { settings: Settings } = $props();
  const draft = $state(structuredClone(untrack(() => settings.provider ?? BLANK)));
  let secret = $state('');

  const save = new Action(async () => {
    const { has_client_secret: _, ...fields } = draft;
    const body = { ...fields, label: draft.label || undefined, client_secret: secret || undefined };
    await api('PUT /api/sso', { body });
    secret = '';
    toast('Saved. The sign-in page now offers it.');
  });
  const errors = $derived(save.error?.fields ?? {});
</script>

<Form action={save} submit="Check and save">
  <Section
    title="Provider"
    description="Register a web application with your provider, and give it this redirect address."
  >
    <div class="panel padded stack">
      <CodeBlock label="redirect address" text={settings.redirect_uri} />
      <div class="columns">
        <TextField
          label="Issuer"
          type="url"
          required
          placeholder="https://login.example.com"
          error={errors.issuer}
          bind:value={draft.issuer}
        />
        <TextField
          label="Name on the button"
          placeholder="single sign-on"
          maxlength={40}
          bind:value={draft.label}
        />
      </div>
      <div class="columns">
        <TextField label="Client ID" required bind:value={draft.client_id} />
        <TextField
          label="Client secret"
          type="password"
          autocomplete="new-password"
          hint={settings.provider?.has_client_secret
            ? 'Leave it empty to keep the stored one.'
            : 'It is stored encrypted, and never shown again.'}
          bind:value={secret}
        />
      </div>
      <div class="columns">
        <TextField
          label="Scopes"
          required
          hint="Some providers send groups only with the scope groups."
          error={errors.scope}
          bind:value={draft.scope}
        />
        <TextField
          label="Groups claim"
          required
          hint="A name, or a path such as realm_access.roles."
          bind:value={draft.groups_claim}
        />
      </div>
    </div>
  </Section>
  <Section
    title="Groups"
    description="At each sign-in, groups decide who is in the teams named here, and who is an admin if a group is mapped to that. Owners keep their role."
  >
    <div class="panel padded stack"><GroupMappings bind:mappings={draft.mappings} /></div>
  </Section>
  <Section title="Who gets in">
    <div class="panel padded stack">
      <SelectField label="Give an account to" bind:value={draft.admits}>
        <Options labels={ADMISSIONS} />
      </SelectField>
      <label class="choice">
        <input type="checkbox" bind:checked={draft.required} />
        Turn passwords off for everyone but owners.
      </label>
      <div>
        <label class="choice">
          <input type="checkbox" bind:checked={draft.vouches_for_email} />
          Trust e-mail addresses that the provider does not mark as verified or unverified.
        </label>
        <p class="small muted">
          Only if nobody can choose their own address there: an address opens the account that has
          it.
        </p>
      </div>
    </div>
  </Section>
</Form>
