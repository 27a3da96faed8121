<script lang="ts">
  import { read } from '#lib/api/queries.ts';
  import ApprovalCard from '#lib/approvals/ApprovalCard.svelte';
  import PageHeader from '#lib/ui/PageHeader.svelte';
  import type { PageProps } from './$types';

  const { params }: PageProps = $props();
  const query = read('GET /api/approvals/{id}', () => ({ params }));
</script>

<PageHeader
  title={query.data ? `Approval for ${query.data.agent}` : 'Approval'}
  back={{ label: 'Approvals', href: '/approvals' }}
/>
<ApprovalCard id={params.id} />
