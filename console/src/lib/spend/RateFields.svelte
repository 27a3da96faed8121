<script lang="ts">
  import type { ApiError } from '#lib/api/client.ts';
  import TextField from '#lib/ui/TextField.svelte';
  import type { RateLimit } from './limits.ts';

  let { limit = $bindable(), error }: { limit: RateLimit | null; error?: ApiError } = $props();
  let calls = $state(limit && limit.calls);
  let seconds = $state(limit?.per_seconds ?? 60);

  function update() {
    limit = calls === null ? null : { calls, per_seconds: seconds };
  }
</script>

<div class="columns">
  <TextField
    label="Rate limit in calls"
    type="number"
    min="1"
    placeholder="No limit"
    hint="Past it, the agent is told when to try again."
    error={error?.fields['rate_limit.calls']}
    bind:value={() => calls, (typed) => ((calls = typed), update())}
  />
  <TextField
    label="Limit window in seconds"
    type="number"
    min="1"
    required
    disabled={calls === null}
    error={error?.fields['rate_limit.per_seconds']}
    bind:value={() => seconds, (typed) => ((seconds = typed), update())}
  />
</div>
