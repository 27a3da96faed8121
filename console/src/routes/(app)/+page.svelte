<script lang="ts">
  import Checklist from '#lib/home/Checklist.svelte';
  import NeedsAttention from '#lib/home/NeedsAttention.svelte';
  import OwnStart from '#lib/home/OwnStart.svelte';
  import RecentRequests from '#lib/requests/RecentRequests.svelte';
  import { can, managesSettings } from '#lib/session.ts';
  import PageHeader from '#lib/ui/PageHeader.svelte';
</script>

<PageHeader
  title="Home"
  description="Agents reach only {managesSettings()
    ? 'the tools that you approve'
    : 'approved tools'}, and wait for a person before they act."
/>
{#if managesSettings() && can('agents.manage') && can('requests.read')}<Checklist />{:else}<OwnStart
  />{/if}
<NeedsAttention />
<RecentRequests />
