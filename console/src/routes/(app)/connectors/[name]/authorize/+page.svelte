<script lang="ts">
  import { read } from '#lib/api/queries.ts';
  import Authorization from '#lib/oauth/Authorization.svelte';
  import Loaded from '#lib/ui/Loaded.svelte';
  import Notice from '#lib/ui/Notice.svelte';
  import PageHeader from '#lib/ui/PageHeader.svelte';
  import type { PageProps } from './$types';

  const { params }: PageProps = $props();
  const query = read('GET /api/connectors/{name}', () => ({ params }));
</script>

<PageHeader
  title="Authorize {params.name}"
  back={{ label: params.name, href: `/connectors/${params.name}` }}
/>
<Loaded {query}>
  {#snippet children(connector)}
    {#if !connector.authorization}<Notice>This connector does not use OAuth.</Notice>{/if}
    <Authorization {connector} />
  {/snippet}
</Loaded>
