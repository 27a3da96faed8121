<script lang="ts">
  import { Action } from '#lib/api/action.svelte.ts';
  import { api } from '#lib/api/client.ts';
  import type { Reply } from '#lib/api/types.ts';
  import NextStep from '#lib/home/NextStep.svelte';
  import { Choice } from '#lib/import/choice.svelte.ts';
  import ImportChoices from '#lib/import/ImportChoices.svelte';
  import ImportSource from '#lib/import/ImportSource.svelte';
  import Button from '#lib/ui/Button.svelte';
  import Notice from '#lib/ui/Notice.svelte';
  import PageHeader from '#lib/ui/PageHeader.svelte';
  import Section from '#lib/ui/Section.svelte';

  /** A browser has few connections to one host, and the page needs the others. */
  const LOOKUPS_AT_ONCE = 3;

  let text = $state('');
  let found = $state.raw<Reply<'POST /api/connectors/import/preview'>>();
  let choices = $state.raw<Choice[]>([]);
  const skipped = $derived(found?.entries.filter(({ kind }) => kind === 'skipped') ?? []);

  const preview = new Action(async () => {
    const body = { text, look_up_versions: false };
    found = undefined;
    found = await api('POST /api/connectors/import/preview', { body });
    choices = found.entries
      .filter(({ kind }) => kind !== 'skipped')
      .map((entry) => new Choice(entry));
    if (!found.offline) lookUpVersions();
  });

  function lookUpVersions() {
    const waiting = choices.filter((choice) => choice.needsVersion);
    const work = async () => {
      for (let choice; (choice = waiting.shift());) await choice.lookUp.run();
    };
    for (let lane = 0; lane < LOOKUPS_AT_ONCE; lane++) void work();
  }
</script>

<PageHeader
  title="Import connectors"
  description="Bring the MCP servers of Claude, Cursor, VS Code, Windsurf, Cline, Gemini or Zed into Sluice. Nothing is saved until you import."
  back={{ label: 'Connectors', href: '/connectors' }}
>
  {#if found?.entries.length}
    <Button onclick={() => (found = undefined)}>Change the text</Button>
  {/if}
</PageHeader>
{#if !found?.entries.length}
  <ImportSource bind:text {preview} />
  {#if found}<div role="status"><Notice tone="warning">{found.message}</Notice></div>{/if}
{:else}
  {#if choices.length > 0}<ImportChoices {text} {choices} />{/if}
  {#if skipped.length > 0}
    <Section title="Skipped" description="These cannot work through Sluice as they are written.">
      <div class="panel divided">
        {#each skipped as { id, name, line, reason } (id)}
          <div class="padded skipped">
            <p><strong>{name}</strong> <span class="small muted">line {line}</span></p>
            <p class="small muted">{reason}</p>
          </div>
        {/each}
      </div>
    </Section>
  {/if}
{/if}
<NextStep />

<style>
  .skipped {
    overflow-wrap: anywhere;
  }
</style>
