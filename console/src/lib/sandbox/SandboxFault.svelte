<!-- @component Why a test's server did not start. -->
<script lang="ts">
  import type { ConnectionError } from '#lib/api/types.ts';
  import Notice from '#lib/ui/Notice.svelte';
  import Untrusted from '#lib/ui/Untrusted.svelte';
  import Output from './Output.svelte';
  import Refusals from './Refusals.svelte';
  import { FAILURES } from './words.ts';

  interface Props {
    message: string;
    fault: NonNullable<ConnectionError['sandbox']>;
    onallow: (host: string) => void;
  }

  const { message, fault, onallow }: Props = $props();
</script>

<Notice tone="danger" title={FAILURES[fault.code]}><p><Untrusted text={message} /></p></Notice>
{#if fault.output.length > 0}<Output lines={fault.output} />{/if}
{#if fault.refusals.length > 0}
  <p>It tried to reach hosts that are not allowed:</p>
  <Refusals refusals={fault.refusals} {onallow} />
{/if}
