<!-- @component A group's calls at each step, with its errors in red. -->
<script lang="ts">
  const { calls, errors }: { calls: number[]; errors: number[] } = $props();
  const most = $derived(Math.max(1, ...calls));
  const bars = (values: number[]) =>
    values
      .map((value, step) =>
        value ? `M${step} 20v-${Math.max(1.5, (20 * value) / most)}h.8V20z` : '',
      )
      .join('');
</script>

<svg viewBox="0 0 {calls.length} 20" preserveAspectRatio="none" aria-hidden="true">
  <path d={bars(calls)} fill="var(--muted)" opacity="0.55" />
  <path d={bars(errors)} fill="var(--danger)" />
</svg>

<style>
  svg {
    display: block;
    width: 6rem;
    height: 1.25rem;
    border-bottom: 1px solid var(--line);
  }
</style>
