<script lang="ts">
  import { untrack } from 'svelte';
  import type { ApiError } from '#lib/api/client.ts';
  import HeaderFields from '#lib/connectors/HeaderFields.svelte';
  import TimeoutField from '#lib/connectors/TimeoutField.svelte';
  import Field from '#lib/ui/Field.svelte';
  import Options from '#lib/ui/Options.svelte';
  import SelectField from '#lib/ui/SelectField.svelte';
  import TextField from '#lib/ui/TextField.svelte';
  import type { PackageDraft } from './package.ts';
  import { idleLabel } from './words.ts';

  const RUNNERS = {
    npx: { label: 'npx (Node)', example: '@example/server@1.2.3' },
    uvx: { label: 'uvx (Python)', example: 'example-server==1.2.3' },
    image: { label: 'Container image', example: 'example/server@sha256:…' },
  };

  let { draft = $bindable(), error }: { draft: PackageDraft; error?: ApiError } = $props();
  const isImage = $derived(draft.runner === 'image');
  const idleChoices = new Set([
    null,
    300,
    1_800,
    7_200,
    86_400,
    untrack(() => draft.idleStopSeconds),
  ]);
</script>

<div class="columns">
  <SelectField label="Runner" bind:value={draft.runner}><Options labels={RUNNERS} /></SelectField>
  <TextField
    label={isImage ? 'Image' : 'Package'}
    required
    placeholder={RUNNERS[draft.runner].example}
    hint={isImage ? 'Pinned by its digest.' : 'Pinned to one exact version.'}
    bind:value={draft.package}
  />
  {#if !isImage}
    <TextField
      label="Entry (optional)"
      hint="Its command, if not named like the package."
      bind:value={draft.entry}
    />
  {/if}
</div>
<Field label="Arguments (optional)" hint="One on each line, with no quotes. No shell reads them.">
  {#snippet children(control)}
    <textarea {...control} rows="2" spellcheck="false" autocapitalize="off" bind:value={draft.args}
    ></textarea>
  {/snippet}
</Field>
<HeaderFields noun="variable" bind:headers={draft.env} />
<TextField
  label="Allowed hosts (optional)"
  placeholder="api.example.com, db.example.com:5432, *.example.org"
  hint="It reaches only {isImage
    ? ''
    : 'its package registry and '}these. Separate them with commas."
  bind:value={draft.hosts}
/>
<div class="columns">
  <SelectField
    label="When idle"
    hint="A stopped server loses its memory, and starts on the next call."
    bind:value={draft.idleStopSeconds}
  >
    {#each idleChoices as seconds (seconds)}<option value={seconds}>
        {idleLabel(seconds)}
      </option>{/each}
  </SelectField>
  <TimeoutField bind:seconds={draft.timeoutSeconds} {error} />
</div>
