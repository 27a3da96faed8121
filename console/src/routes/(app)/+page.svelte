<script lang="ts">
  import Checklist from '#lib/home/Checklist.svelte';
  import NeedsAttention from '#lib/home/NeedsAttention.svelte';
  import RecentRequests from '#lib/requests/RecentRequests.svelte';
  import { can } from '#lib/session.ts';
  import PageHeader from '#lib/ui/PageHeader.svelte';
</script>

<PageHeader
  title="Home"
  description="Agents reach only the tools that you approve, and wait for a person before they act."
/>
{#if can('organization.settings.manage') && can('agents.manage') && can('requests.read')}<Checklist
  />{/if}
{#if can('catalog.read')}<NeedsAttention />{/if}
{#if can('requests.read')}<RecentRequests />{/if}
