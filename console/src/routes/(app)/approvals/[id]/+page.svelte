<script lang="ts">
  import ApprovalCard from '#lib/approvals/ApprovalCard.svelte';
  import PageHeader from '#lib/ui/PageHeader.svelte';
  import type { PageProps } from './$types';

  const { params }: PageProps = $props();
</script>

<PageHeader title="Approval" back={{ label: 'Approvals', href: '/approvals' }} />
<ApprovalCard id={params.id} />
