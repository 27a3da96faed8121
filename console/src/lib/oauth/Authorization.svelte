<!-- @component A connector's OAuth authorization, and the review that follows the first one. -->
<script lang="ts">
  import KeyRound from '@lucide/svelte/icons/key-round';
  import { addressValue } from '#lib/address.ts';
  import type { Connector } from '#lib/api/types.ts';
  import Button from '#lib/ui/Button.svelte';
  import Notice from '#lib/ui/Notice.svelte';
  import Section from '#lib/ui/Section.svelte';
  import Untrusted from '#lib/ui/Untrusted.svelte';
  import { authorizeAction } from './authorize.ts';
  import FirstReview from './FirstReview.svelte';
  import GrantFacts from './GrantFacts.svelte';
  import { awaitsFirstReview } from './review.ts';
  import { callbackAdvice } from './words.ts';

  const { connector }: { connector: Connector } = $props();
  const { authorization } = $derived(connector);
  const advice = $derived(callbackAdvice(addressValue('authorization_error')));
  const isNeeded = $derived(authorization?.state === 'none' || connector.status === 'unauthorized');

  const authorize = authorizeAction(() => connector.name);
</script>

{#if authorization}
  <Section
    title="Authorization"
    description={connector.own_accounts
      ? 'This account only lists the tools. No call uses it.'
      : 'Agents act as the account that authorized it.'}
  >
    {#snippet actions()}
      <Button
        variant={isNeeded ? 'primary' : 'secondary'}
        icon={KeyRound}
        busy={authorize.pending}
        onclick={() => authorize.run()}
      >
        {authorization.state === 'none' ? 'Authorize' : 'Authorize again'}
      </Button>
    {/snippet}
    {#if authorize.error}
      <Notice tone="danger" title="The authorization could not begin">
        <p><Untrusted text={authorize.error.message} /></p>
      </Notice>
    {:else if advice}
      <Notice tone="danger" title="The authorization did not go through"><p>{advice}</p></Notice>
    {/if}
    <div class="panel padded">
      <GrantFacts {authorization} clientId={connector.oauth?.client_id} />
    </div>
  </Section>
  {#if awaitsFirstReview(connector)}<FirstReview name={connector.name} />{/if}
{/if}
