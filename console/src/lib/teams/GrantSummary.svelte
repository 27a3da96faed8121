<script lang="ts">
  import { count } from '#lib/format.ts';

  const { grants }: { grants: string[] } = $props();
  const kinds = $derived(
    Map.groupBy(grants, (grant) => grant.split(':')[0]?.replace('toolset', 'tool set') ?? ''),
  );
</script>

{#if grants.includes('*')}
  All that its team is allowed
{:else}
  {[...kinds].map(([kind, entries]) => count(entries.length, kind)).join(', ') || 'Nothing'}
{/if}
