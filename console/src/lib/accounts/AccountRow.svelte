<script lang="ts">
  import { Action } from '#lib/api/action.svelte.ts';
  import { api } from '#lib/api/client.ts';
  import ServerIcon from '#lib/catalog/ServerIcon.svelte';
  import { callbackAdvice } from '#lib/oauth/words.ts';
  import Badge from '#lib/ui/Badge.svelte';
  import Button from '#lib/ui/Button.svelte';
  import ConfirmButton from '#lib/ui/ConfirmButton.svelte';
  import Notice from '#lib/ui/Notice.svelte';
  import Time from '#lib/ui/Time.svelte';
  import { toast } from '#lib/ui/toasts.svelte.ts';
  import Untrusted from '#lib/ui/Untrusted.svelte';
  import TokenDialog from './TokenDialog.svelte';
  import { type Account, ACCOUNT_STATES, adviceOn } from './words.ts';

  /** `fault` is why an authorization that has just come back did not go through. */
  const { account, fault = '' }: { account: Account; fault?: string } = $props();
  const { connector, state: standing } = $derived(account);
  const advice = $derived(adviceOn(account));
  const isNeeded = $derived(
    standing === 'none' || (advice !== undefined && standing !== 'retrying'),
  );
  let isEntering = $state(false);

  const authorize = new Action(async () => {
    const begun = await api('POST /api/accounts/{connector}/authorize', { params: { connector } });
    location.assign(begun.authorize_url);
  });
  const failure = $derived(authorize.error?.message ?? callbackAdvice(fault));

  async function disconnect() {
    await api('DELETE /api/accounts/{connector}', { params: { connector } });
    toast(`Disconnected your account on ${connector}.`);
  }
</script>

<div class="padded stack" role="group" aria-label={connector}>
  <div class="row spread">
    <div class="what">
      <ServerIcon key="connector:{connector}" name={connector} />
      <div>
        <div class="row"><strong>{connector}</strong><Badge {...ACCOUNT_STATES[standing]} /></div>
        <p class="small muted">
          <Untrusted text={account.host} />
          {#if account.connected_at}· connected <Time at={account.connected_at} />{/if}
          {#if account.scope}· <Untrusted text={account.scope} />{/if}
        </p>
        {#if account.used_by.length > 0}
          <p class="small muted">
            Used by
            {#each account.used_by as agent, index (agent)}{index > 0 ? ', ' : ''}<a
                href="/agents/{agent}"
              >
                {agent}
              </a>{/each}
          </p>
        {/if}
      </div>
    </div>
    <div class="row">
      <Button
        variant={isNeeded ? 'primary' : 'secondary'}
        busy={authorize.pending}
        onclick={() => (account.way === 'oauth' ? authorize.run() : (isEntering = true))}
      >
        {standing === 'none' ? 'Connect' : 'Connect again'}
      </Button>
      {#if standing !== 'none'}
        <ConfirmButton label="Disconnect" question="Disconnect {connector}?" onconfirm={disconnect}>
          Your agents can no longer call it, until you connect an account again.
          {#if account.way === 'token'}Sluice forgets the token; only the vendor can revoke it.{/if}
        </ConfirmButton>
      {/if}
    </div>
  </div>
  {#if failure}
    <Notice tone="danger" title="Your account was not connected">
      <p><Untrusted text={failure} /></p>
    </Notice>
  {:else if advice}
    <Notice tone="warning">{advice}</Notice>
  {/if}
</div>
{#if isEntering}<TokenDialog {account} onclose={() => (isEntering = false)} />{/if}

<style>
  .what {
    display: flex;
    flex: 1 1 16rem;
    align-items: start;
    gap: 0.75rem;
    min-width: 0;
    overflow-wrap: anywhere;
  }
</style>
