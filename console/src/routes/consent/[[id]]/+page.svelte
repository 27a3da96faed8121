<script lang="ts">
  import ConsentForm from '#lib/inbound/ConsentForm.svelte';
  import Doorway from '#lib/shell/Doorway.svelte';
  import Notice from '#lib/ui/Notice.svelte';
  import type { PageProps } from './$types';

  const { data }: PageProps = $props();
  /** A link into an app leaves this page on the screen. */
  let decision = $state<'allow' | 'deny'>();
</script>

{#if !data.open}
  <Doorway title="The client was not signed in">
    <Notice tone="danger">{data.fault}</Notice>
  </Doorway>
{:else if decision}
  <Doorway title={decision === 'allow' ? 'You let the client in' : 'You turned the client down'}>
    <p role="status">You are being sent back to it, and can then close this tab.</p>
    {#if decision === 'allow'}
      <p class="muted">Revoke it at any time under <a href="/connections">My connections</a>.</p>
    {/if}
  </Doorway>
{:else}
  <Doorway
    title="Let this client use Sluice?"
    description="It becomes one of your personal agents. Allow it only if you began this just now, in a client that you trust."
  >
    <ConsentForm {...data.open} onanswered={(made) => (decision = made)} />
  </Doorway>
{/if}
