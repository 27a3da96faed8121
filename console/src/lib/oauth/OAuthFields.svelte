<script lang="ts">
  import { read } from '#lib/api/queries.ts';
  import type { ConnectionDraft } from '#lib/connectors/connection.ts';
  import CodeBlock from '#lib/ui/CodeBlock.svelte';
  import TextField from '#lib/ui/TextField.svelte';

  let { oauth = $bindable() }: { oauth: ConnectionDraft['oauth'] } = $props();
  const about = read('GET /api/oauth');
</script>

<label class="choice">
  <input type="checkbox" bind:checked={oauth.hasOwnApp} />
  Use an OAuth app of my own
</label>
{#if oauth.hasOwnApp}
  {#if about.data}
    <div class="stack tight">
      <p class="small muted">Register the app with the vendor, with this redirect address:</p>
      <CodeBlock label="redirect address" text={about.data.redirect_uri} />
    </div>
  {/if}
  <div class="columns">
    <TextField label="Client ID" required bind:value={oauth.clientId} />
    <TextField
      label="Client secret"
      type="password"
      autocomplete="new-password"
      placeholder={oauth.storedSecret}
      hint={oauth.storedSecret
        ? 'Leave it empty to keep the stored secret, for the same address and client ID.'
        : 'It goes to the vault. A public client has none.'}
      bind:value={oauth.clientSecret}
    />
  </div>
{/if}
<TextField
  label="OAuth scope"
  hint="Leave it empty to ask for what the server suggests."
  bind:value={oauth.scope}
/>
