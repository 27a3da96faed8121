<script lang="ts">
  import Notice from '#lib/ui/Notice.svelte';
  import Untrusted from '#lib/ui/Untrusted.svelte';

  const { issuer, lacksApp }: { issuer: string; lacksApp: boolean } = $props();
</script>

<div role="status">
  <Notice
    tone={lacksApp ? 'warning' : 'success'}
    title={lacksApp ? 'This vendor needs an app of your own' : 'The server offers OAuth'}
  >
    <p>
      {#if lacksApp}Register one, and enter its client ID above.{/if}
      You authorize at <code><Untrusted text={issuer} /></code>, and then choose the tools.
    </p>
  </Notice>
</div>
