<script lang="ts">
  import { api } from '#lib/api/client.ts';
  import { read } from '#lib/api/queries.ts';
  import SsoForm from '#lib/people/SsoForm.svelte';
  import Badge from '#lib/ui/Badge.svelte';
  import ConfirmButton from '#lib/ui/ConfirmButton.svelte';
  import Loaded from '#lib/ui/Loaded.svelte';
  import PageHeader from '#lib/ui/PageHeader.svelte';

  const query = read('GET /api/sso');
  const isOn = $derived(!!query.data?.provider);
</script>

<PageHeader
  title="Single sign-on"
  description="People sign in with your OpenID Connect provider, whose groups give them teams and roles."
  back={{ label: 'People', href: '/people' }}
>
  {#snippet badges()}{#if isOn}<Badge tone="success" label="On" />{/if}{/snippet}
  {#if isOn}
    <ConfirmButton
      label="Turn off"
      question="Turn single sign-on off?"
      onconfirm={() => api('DELETE /api/sso')}
    >
      These settings are deleted. People who have no password need a reset link to sign in again.
    </ConfirmButton>
  {/if}
</PageHeader>
<Loaded {query}>
  {#snippet children(settings)}{#key isOn}<SsoForm {settings} />{/key}{/snippet}
</Loaded>
