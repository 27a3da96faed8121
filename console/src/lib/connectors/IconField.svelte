<script lang="ts">
  import Field from '#lib/ui/Field.svelte';

  const MAX_BYTES = 64 * 1024;

  /** `data` is a `data:` URL. */
  let { data = $bindable() }: { data?: string } = $props();
  let error = $state<string>();

  function choose(input: HTMLInputElement) {
    const file = input.files?.[0];
    data = undefined;
    error =
      file && file.size > MAX_BYTES ? 'This file is over 64 KB. Choose a smaller one.' : undefined;
    input.setCustomValidity(error ?? '');
    if (!file || error) return;
    const reader = new FileReader();
    reader.addEventListener('load', () => (data = reader.result as string));
    reader.readAsDataURL(file);
  }
</script>

<Field label="Icon" hint="Optional. PNG, JPEG, WebP or SVG, up to 64 KB." {error}>
  {#snippet children(control)}
    <input
      {...control}
      type="file"
      accept="image/png,image/jpeg,image/webp,image/svg+xml"
      onchange={({ currentTarget }) => choose(currentTarget)}
    />
  {/snippet}
</Field>

<style>
  input {
    padding: 0.25rem;
    color: var(--muted);
  }
  input::file-selector-button {
    margin-right: 0.5rem;
    padding: 0.125rem 0.625rem;
    border: 1px solid var(--line);
    border-radius: var(--radius);
    background: var(--surface);
    color: var(--text);
    font: inherit;
    cursor: pointer;
  }
</style>
