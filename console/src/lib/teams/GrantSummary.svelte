<script lang="ts">
  import { count, unbroken } from '#lib/format.ts';

  const { grants }: { grants: string[] } = $props();
  const kinds = $derived(
    Map.groupBy(grants, (grant) => grant.split(':')[0]?.replace('toolset', 'tool set') ?? ''),
  );
</script>

{#if grants.includes('*')}
  All that its team is allowed
{:else}
  <span>
    {[...kinds].map(([kind, entries]) => unbroken(count(entries.length, kind))).join(', ') ||
      'Nothing'}
  </span>
{/if}

<style>
  span {
    overflow-wrap: normal;
  }
</style>
