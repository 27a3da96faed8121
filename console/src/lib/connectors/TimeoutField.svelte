<script lang="ts">
  import type { ApiError } from '#lib/api/client.ts';
  import TextField from '#lib/ui/TextField.svelte';

  let { seconds = $bindable(), error }: { seconds: number; error?: ApiError } = $props();
</script>

<TextField
  label="Time-out in seconds"
  type="number"
  required
  min="0"
  step="any"
  error={error?.fields.timeout_s}
  bind:value={seconds}
/>
