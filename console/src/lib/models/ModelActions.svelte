<script lang="ts">
  import { goto } from '$app/navigation';
  import { Action } from '#lib/api/action.svelte.ts';
  import { api } from '#lib/api/client.ts';
  import Button from '#lib/ui/Button.svelte';
  import ConfirmButton from '#lib/ui/ConfirmButton.svelte';
  import FormDialog from '#lib/ui/FormDialog.svelte';
  import { toast } from '#lib/ui/toasts.svelte.ts';
  import { draftOf, type Model, type ModelDraft, settingsOf } from './model.ts';
  import ModelFields from './ModelFields.svelte';

  const { model }: { model: Model } = $props();
  let draft = $state<ModelDraft>();

  const save = new Action(async () => {
    const body = draft ? settingsOf(draft) : {};
    await api('PATCH /api/models/{id}', { params: { id: model.id }, body });
    toast('Saved the model.');
  });

  async function remove() {
    const { id } = model;
    await api('DELETE /api/models/{id}', { params: { id } });
    toast(`Deleted ${id}.`);
    await goto('/models');
  }
</script>

<Button onclick={() => (draft = draftOf(model))}>Edit</Button>
<ConfirmButton label="Delete" question="Delete {model.id}?" onconfirm={remove}>
  Its key is deleted with it. The records of its calls stay.
</ConfirmButton>
{#if draft}
  <FormDialog title="Edit {model.id}" wide action={save} onclose={() => (draft = undefined)}>
    <ModelFields bind:draft stored={model} error={save.error} />
  </FormDialog>
{/if}
