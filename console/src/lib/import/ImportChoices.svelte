<script lang="ts">
  import { Action } from '#lib/api/action.svelte.ts';
  import { api } from '#lib/api/client.ts';
  import { readAll } from '#lib/api/queries.ts';
  import { count } from '#lib/format.ts';
  import Button from '#lib/ui/Button.svelte';
  import Form from '#lib/ui/Form.svelte';
  import Notice from '#lib/ui/Notice.svelte';
  import Section from '#lib/ui/Section.svelte';
  import SelectField from '#lib/ui/SelectField.svelte';
  import type { Choice } from './choice.svelte.ts';
  import ChoiceRow from './ChoiceRow.svelte';

  const { text, choices }: { text: string; choices: Choice[] } = $props();
  const teams = readAll('GET /api/teams');
  let team = $state('');
  let acceptsRisk = $state(false);
  let sent = $state.raw<Choice[]>([]);

  const open = $derived(choices.filter((choice) => !choice.isDone));
  const ticked = $derived(open.filter((choice) => choice.ticked));
  const done = $derived(choices.length - open.length);
  const failed = $derived(ticked.filter((choice) => choice.result).length);

  const save = new Action(async () => {
    sent = ticked;
    const entries = sent.map((choice) => choice.body);
    const body = { text, entries, team: team || undefined, accept_risk: acceptsRisk };
    const { results } = await api('POST /api/connectors/import', { body });
    for (const [index, choice] of sent.entries()) choice.result = results[index];
  });

  function tickAll(tick: boolean) {
    for (const choice of open) choice.ticked = tick;
  }
</script>

{#snippet rows()}
  <div class="panel divided">
    {#each choices as choice (choice)}
      <ChoiceRow
        {choice}
        nameError={save.error?.fields[`entries.${sent.indexOf(choice)}.connector`]}
      />
    {/each}
  </div>
  <div role="status">
    {#if failed > 0}
      <Notice tone="warning" title="{count(failed, 'server')} could not be imported">
        Each says why above. Mend it and import again, or untick it.
      </Notice>
    {:else if done > 0}
      <Notice tone="success" title="Imported {count(done, 'server')}">
        Agents reach them once a <a href="/teams">team's allowance</a> includes them.
      </Notice>
    {/if}
  </div>
{/snippet}

<Section
  title={count(choices.length, 'server')}
  description="A remote server's tools are approved, except those that it marks as destructive."
>
  {#snippet actions()}
    {#if open.length > 1}
      <Button variant="ghost" onclick={() => tickAll(ticked.length < open.length)}>
        {ticked.length < open.length ? 'Tick all' : 'Untick all'}
      </Button>
    {/if}
  {/snippet}
  {#if open.length === 0}
    {@render rows()}
  {:else}
    <Form
      action={save}
      submit="Import {count(ticked.length, 'server')}"
      disabled={ticked.length === 0}
    >
      {@render rows()}
      <div class="scope">
        <SelectField label="Scope" bind:value={team}>
          <option value="">Organization</option>
          {#each teams.data ?? [] as { id, name } (id)}<option value={id}>
              Team: {name}
            </option>{/each}
        </SelectField>
      </div>
      <label class="choice">
        <input type="checkbox" required bind:checked={acceptsRisk} />
        I accept the risk: nobody has vetted these servers, and they will see what agents send to them.
      </label>
    </Form>
  {/if}
</Section>

<style>
  .scope {
    max-width: 20rem;
  }
</style>
