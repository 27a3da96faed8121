<script lang="ts">
  const { labels }: { labels: Record<string, { label: string }> } = $props();
</script>

{#each Object.entries(labels) as [value, { label }] (value)}
  <option {value}>{label}</option>
{/each}
