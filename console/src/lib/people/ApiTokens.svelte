<script lang="ts">
  import Plus from '@lucide/svelte/icons/plus';
  import { Action } from '#lib/api/action.svelte.ts';
  import { api } from '#lib/api/client.ts';
  import { readAll } from '#lib/api/queries.ts';
  import Badge from '#lib/ui/Badge.svelte';
  import Button from '#lib/ui/Button.svelte';
  import CodeBlock from '#lib/ui/CodeBlock.svelte';
  import ConfirmButton from '#lib/ui/ConfirmButton.svelte';
  import FormDialog from '#lib/ui/FormDialog.svelte';
  import Loaded from '#lib/ui/Loaded.svelte';
  import LongList from '#lib/ui/LongList.svelte';
  import Notice from '#lib/ui/Notice.svelte';
  import Section from '#lib/ui/Section.svelte';
  import SelectField from '#lib/ui/SelectField.svelte';
  import TextField from '#lib/ui/TextField.svelte';
  import Time from '#lib/ui/Time.svelte';

  const DAYS = [7, 30, 90, 365];

  const query = readAll('GET /api/account/tokens');
  let draft = $state<{ name: string; expires_in_days: number | null }>();
  let made = $state.raw<{ id: string; token: string }>();

  const create = new Action(async () => {
    if (draft) made = await api('POST /api/account/tokens', { body: draft });
  });
</script>

<Section
  title="API tokens"
  description="For scripts that call the admin API. A token can do what you can, and calls no tools."
>
  {#snippet actions()}
    <Button icon={Plus} onclick={() => (draft = { name: '', expires_in_days: 90 })}>
      New token
    </Button>
  {/snippet}
  {#if made && query.data?.some(({ id }) => id === made?.id)}
    <Notice tone="warning" title="Copy the token now">
      Sluice keeps only its hash, and cannot show it again.
    </Notice>
    <CodeBlock label="token" text={made.token} />
  {/if}
  <Loaded {query}>
    {#snippet children(tokens)}
      <LongList label="API tokens" items={tokens} key={({ id }) => id} empty="You have none.">
        {#snippet children({ id, name, hint, created_at, expires_at })}
          {const hasExpired = $derived(expires_at !== null && Date.parse(expires_at) < Date.now())}
          <div class="row spread">
            <div>
              <div class="row">
                <strong>{name}</strong><code class="muted">…{hint}</code>
                {#if hasExpired}<Badge tone="warning" label="Expired" />{/if}
              </div>
              <p class="small muted">
                Made <Time at={created_at} /> ·
                {#if expires_at}{hasExpired ? 'expired' : 'expires'}
                  <Time at={expires_at} />{:else}never expires{/if}
              </p>
            </div>
            <ConfirmButton
              label="Revoke"
              question="Revoke {name}?"
              onconfirm={() => api('DELETE /api/account/tokens/{id}', { params: { id } })}
            >
              Scripts that use it stop working at once.
            </ConfirmButton>
          </div>
        {/snippet}
      </LongList>
    {/snippet}
  </Loaded>
</Section>
{#if draft}
  <FormDialog
    title="New API token"
    action={create}
    submit="Create token"
    onclose={() => (draft = undefined)}
  >
    <TextField
      label="Name"
      required
      hint="The admin trail shows it beside what the token does."
      error={create.error?.fields.name}
      bind:value={draft.name}
    />
    <SelectField label="Expires" bind:value={draft.expires_in_days}>
      {#each DAYS as days (days)}<option value={days}>In {days} days</option>{/each}
      <option value={null}>Never</option>
    </SelectField>
  </FormDialog>
{/if}

<style>
  strong {
    overflow-wrap: anywhere;
  }
</style>
