<script lang="ts">
  import OwnAccounts from '#lib/accounts/OwnAccounts.svelte';
  import SignedInClients from '#lib/inbound/SignedInClients.svelte';
  import PageHeader from '#lib/ui/PageHeader.svelte';
</script>

<PageHeader
  title="My connections"
  description="The accounts that your agents act with, and the clients that you have signed in."
/>
<OwnAccounts />
<SignedInClients />
