<script lang="ts">
  import Badge from '#lib/ui/Badge.svelte';
  import Fact from '#lib/ui/Fact.svelte';
  import Facts from '#lib/ui/Facts.svelte';
  import Time from '#lib/ui/Time.svelte';
  import Untrusted from '#lib/ui/Untrusted.svelte';
  import { type Authorization, CLIENT_KINDS, GRANT_STATES } from './words.ts';

  const { authorization, clientId }: { authorization: Authorization; clientId?: string | null } =
    $props();
  const { state, error, issuer, client, scope, renewable } = $derived(authorization);
</script>

<Facts>
  <Fact label="State">
    <Badge {...GRANT_STATES[state]} />
    {#if state === 'none'}Its tools appear once someone has authorized it on the vendor’s site.{/if}
    {#if error}<Untrusted text={error} />{/if}
  </Fact>
  {#if authorization.authorized_at}
    <Fact label="Authorized">
      <Time at={authorization.authorized_at} /> by {authorization.authorized_by}
    </Fact>
  {/if}
  {#if state === 'active' || state === 'retrying'}
    <Fact label="Token expiry">
      {#if authorization.expires_at}<Time at={authorization.expires_at} />{:else}None stated{/if}
      <span class="muted">
        {#if state === 'retrying' && authorization.renews_at}
          · next attempt <Time at={authorization.renews_at} />
        {:else if renewable}
          · Sluice renews it by itself
        {:else if authorization.expires_at}
          · the vendor allows no renewal, so you must then authorize again
        {/if}
      </span>
    </Fact>
  {/if}
  {#if issuer}<Fact label="Issuer"><code><Untrusted text={issuer} /></code></Fact>{/if}
  {#if scope}<Fact label="OAuth scope"><code><Untrusted text={scope} /></code></Fact>{/if}
  {#if authorization.missing_scope}
    <Fact label="Also needed">
      <code><Untrusted text={authorization.missing_scope} /></code>
      <span class="muted">· authorize again to grant it</span>
    </Fact>
  {/if}
  {#if client || clientId}
    <Fact label="Client">
      {CLIENT_KINDS[client ?? 'own_app']}
      {#if clientId}<code>{clientId}</code>{/if}
    </Fact>
  {/if}
</Facts>
