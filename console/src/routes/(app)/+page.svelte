<script lang="ts">
  import Checklist from '#lib/home/Checklist.svelte';
  import NeedsAttention from '#lib/home/NeedsAttention.svelte';
  import OwnStart from '#lib/home/OwnStart.svelte';
  import { setsUpSluice } from '#lib/home/rights.ts';
  import RecentRequests from '#lib/requests/RecentRequests.svelte';
  import { managesSettings } from '#lib/session.ts';
  import PageHeader from '#lib/ui/PageHeader.svelte';
</script>

<PageHeader
  title="Home"
  description="Agents reach only {managesSettings()
    ? 'the tools that you approve'
    : 'approved tools'}, and wait for a person before they act."
/>
{#if setsUpSluice()}<Checklist />{:else}<OwnStart />{/if}
<NeedsAttention />
<RecentRequests />
