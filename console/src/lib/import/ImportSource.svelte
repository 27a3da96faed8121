<script lang="ts">
  import FileUp from '@lucide/svelte/icons/file-up';
  import type { Action } from '#lib/api/action.svelte.ts';
  import Button from '#lib/ui/Button.svelte';
  import Field from '#lib/ui/Field.svelte';
  import Form from '#lib/ui/Form.svelte';

  const EXAMPLE =
    '{\n  "mcpServers": {\n    "docs": { "url": "https://mcp.example.com/mcp" }\n  }\n}';
  /** Just past the server's limit, so that it says why a larger file is refused. */
  const MAX_READ_BYTES = 1024 * 1024 + 4;

  let { text = $bindable(), preview }: { text: string; preview: Action } = $props();
  let picker = $state<HTMLInputElement>();

  async function readPicked() {
    const file = picker?.files?.[0];
    if (!picker || !file) return;
    text = await file.slice(0, MAX_READ_BYTES).text();
    picker.value = '';
    await preview.run();
  }
</script>

<div class="panel padded">
  <Form action={preview} submit="Preview">
    <div class="row">
      <Button icon={FileUp} onclick={() => picker?.click()}>Choose a file</Button>
      <span class="small muted">such as claude_desktop_config.json, mcp.json or settings.json</span>
      <input type="file" hidden bind:this={picker} onchange={readPicked} />
    </div>
    <Field
      label="Or paste it"
      hint="A whole file, or a fragment from a README. Comments and trailing commas are fine."
    >
      {#snippet children(control)}
        <textarea
          {...control}
          required
          rows="14"
          spellcheck="false"
          autocomplete="off"
          placeholder={EXAMPLE}
          bind:value={text}></textarea>
      {/snippet}
    </Field>
  </Form>
</div>

<style>
  textarea {
    font-family: var(--font-mono);
    font-size: var(--text-small);
  }
</style>
