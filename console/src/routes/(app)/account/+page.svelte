<script lang="ts">
  import { read } from '#lib/api/queries.ts';
  import AccountActions from '#lib/people/AccountActions.svelte';
  import ApiTokens from '#lib/people/ApiTokens.svelte';
  import PersonFacts from '#lib/people/PersonFacts.svelte';
  import Loaded from '#lib/ui/Loaded.svelte';
  import PageHeader from '#lib/ui/PageHeader.svelte';

  const query = read('GET /api/account');
</script>

<PageHeader title="Your account">
  {#if query.data}<AccountActions account={query.data} />{/if}
</PageHeader>
<Loaded {query}>
  {#snippet children(person)}<PersonFacts {person} />{/snippet}
</Loaded>
<ApiTokens />
