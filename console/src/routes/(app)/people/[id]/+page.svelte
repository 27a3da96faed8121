<script lang="ts">
  import { read } from '#lib/api/queries.ts';
  import PersonActions from '#lib/people/PersonActions.svelte';
  import PersonFacts from '#lib/people/PersonFacts.svelte';
  import { can } from '#lib/session.ts';
  import RecentDeeds from '#lib/trail/RecentDeeds.svelte';
  import Loaded from '#lib/ui/Loaded.svelte';
  import Notice from '#lib/ui/Notice.svelte';
  import PageHeader from '#lib/ui/PageHeader.svelte';
  import type { PageProps } from './$types';

  const { params }: PageProps = $props();
  const query = read('GET /api/people/{id}', () => ({ params }));
</script>

<PageHeader title={query.data?.name ?? 'Person'} back={{ label: 'People', href: '/people' }}>
  {#if query.data?.manageable}<PersonActions person={query.data} />{/if}
</PageHeader>
<Loaded {query}>
  {#snippet children(person)}
    {#if !person.manageable}
      <Notice>They hold a permission that you do not, so you cannot change their account.</Notice>
    {/if}
    <PersonFacts {person} />
    {#if can('trail.read')}<RecentDeeds person={person.email} />{/if}
  {/snippet}
</Loaded>
