<script lang="ts">
  import { goto } from '$app/navigation';
  import { Action } from '#lib/api/action.svelte.ts';
  import { api } from '#lib/api/client.ts';
  import type { Item, Reply } from '#lib/api/types.ts';
  import { slugOf } from '#lib/format.ts';
  import Dialog from '#lib/ui/Dialog.svelte';
  import Form from '#lib/ui/Form.svelte';
  import Options from '#lib/ui/Options.svelte';
  import SelectField from '#lib/ui/SelectField.svelte';
  import TextField from '#lib/ui/TextField.svelte';
  import { mayAddFor } from './rights.ts';
  import SigningSecret from './SigningSecret.svelte';
  import { draftOf, targetOf } from './target.ts';
  import TargetFields from './TargetFields.svelte';
  import { KINDS } from './words.ts';
  import { managesSettings } from '#lib/session.ts';

  const { teams, onclose }: { teams: Item<'GET /api/teams'>[]; onclose: () => void } = $props();

  const kinds = managesSettings() ? KINDS : { slack: KINDS.slack, webhook: KINDS.webhook };
  const scopes = $derived(
    [{ id: '', name: 'Every team' }, ...teams].filter(({ id }) => mayAddFor(id || undefined)),
  );
  let team = $derived(scopes[0]?.id ?? '');
  let name = $state('');
  let draft = $state(draftOf());
  let added = $state.raw<Reply<'POST /api/notice-channels'>>();

  const open = () => void goto(`/notices/${added?.name}`);
  const add = new Action(async () => {
    added = await api('POST /api/notice-channels', {
      body: { name: slugOf(name), team: team || undefined, target: targetOf(draft) },
    });
    if (!added.signing_secret) open();
  });
</script>

{#if added?.signing_secret}
  <SigningSecret secret={added.signing_secret} onclose={open} />
{:else}
  <Dialog title="Add channel" onclose={() => added || onclose()}>
    <Form action={add} submit="Add channel" oncancel={onclose}>
      <TextField
        label="Name"
        required
        placeholder="support-approvals"
        error={add.error?.fields.name}
        bind:value={name}
      />
      <div class="columns">
        <SelectField label="Kind" hint={KINDS[draft.kind].hint} bind:value={draft.kind}>
          <Options labels={kinds} />
        </SelectField>
        <SelectField label="For the requests of" bind:value={team}>
          {#each scopes as scope (scope.id)}<option value={scope.id}>{scope.name}</option>{/each}
        </SelectField>
      </div>
      <TargetFields bind:draft errors={add.error?.fields} />
    </Form>
  </Dialog>
{/if}
