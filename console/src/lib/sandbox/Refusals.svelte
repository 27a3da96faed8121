<script lang="ts">
  import { count } from '#lib/format.ts';
  import Button from '#lib/ui/Button.svelte';
  import Time from '#lib/ui/Time.svelte';
  import Untrusted from '#lib/ui/Untrusted.svelte';
  import type { Sandbox } from './words.ts';

  interface Props {
    refusals: Sandbox['refusals'];
    /** Left out where hosts cannot be changed. */
    onallow?: (host: string) => void;
    disabled?: boolean;
  }

  const { refusals, onallow, disabled }: Props = $props();
</script>

<ul class="panel divided" aria-label="Refused hosts">
  {#each refusals as refusal (`${refusal.host} ${refusal.port}`)}
    {const { host, port, allow } = $derived(refusal)}
    <li class="row spread">
      <div>
        <code><Untrusted text={port === null ? host : `${host}:${port}`} /></code>
        <p class="small muted">
          {count(refusal.count, 'attempt')}, last <Time at={refusal.last_at} />.
          {#if refusal.reason === 'forbidden_address'}
            It leads to a link-local or metadata address, to Sluice’s own machine by another name
            than localhost, or to a private address though it is allowed as public.
          {:else if port === null}
            Its port is unknown: unless it is 80 or 443, allow it as host:port.
          {/if}
        </p>
      </div>
      {#if allow && onallow}
        <Button {disabled} aria-label="Allow {allow}" onclick={() => onallow(allow)}>Allow</Button>
      {/if}
    </li>
  {/each}
</ul>

<style>
  li {
    padding: 0.5rem 0.75rem;
  }
</style>
