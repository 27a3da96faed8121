<script lang="ts">
  import type { ApiError } from '#lib/api/client.ts';
  import TextField from '#lib/ui/TextField.svelte';

  let {
    label = 'Password',
    error,
    value = $bindable(),
  }: { label?: string; error?: ApiError; value: string } = $props();
</script>

<TextField
  {label}
  type="password"
  autocomplete="new-password"
  required
  hint="At least 10 characters."
  error={error?.fields.password}
  bind:value
/>
