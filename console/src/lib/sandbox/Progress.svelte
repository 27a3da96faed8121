<script lang="ts">
  import { STAGES, type Sandbox, STATES } from './words.ts';

  const { sandbox }: { sandbox: Sandbox | undefined } = $props();
  const steps = [STATES.waiting.label, ...Object.values(STAGES), 'Listing its tools'];
  const step = $derived.by(() => {
    if (sandbox?.state === 'running') return steps.length - 1;
    return sandbox?.stage ? steps.indexOf(STAGES[sandbox.stage]) : 0;
  });
</script>

<div class="stack tight">
  <p role="status">{steps[step]}…</p>
  <progress aria-label="Steps of the start" max={steps.length + 1} value={step + 1}></progress>
</div>

<style>
  progress {
    width: 100%;
    accent-color: var(--accent);
  }
</style>
