<script lang="ts">
  import { goto } from '$app/navigation';
  import { Action } from '#lib/api/action.svelte.ts';
  import { api } from '#lib/api/client.ts';
  import { draftOf, settingsOf } from '#lib/models/model.ts';
  import ModelFields from '#lib/models/ModelFields.svelte';
  import Form from '#lib/ui/Form.svelte';
  import PageHeader from '#lib/ui/PageHeader.svelte';
  import TextField from '#lib/ui/TextField.svelte';

  let id = $state('');
  let draft = $state(draftOf());

  const create = new Action(async () => {
    const model = await api('POST /api/models', { body: { id: id.trim(), ...settingsOf(draft) } });
    await goto(`/models/${model.id}`);
  });
</script>

<PageHeader title="Add model" back={{ label: 'Models', href: '/models' }} />
<div class="panel padded">
  <Form action={create} submit="Add model">
    <TextField
      label="Name"
      required
      placeholder="small"
      hint="What agents send as the model. It cannot be changed."
      error={create.error?.fields.id}
      bind:value={id}
    />
    <ModelFields bind:draft error={create.error} />
  </Form>
</div>
