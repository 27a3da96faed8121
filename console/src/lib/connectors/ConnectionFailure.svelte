<script lang="ts">
  import type { ConnectionError } from '#lib/api/types.ts';
  import Notice from '#lib/ui/Notice.svelte';
  import Untrusted from '#lib/ui/Untrusted.svelte';

  const EXPLANATIONS: Record<ConnectionError['code'], { title: string; advice: string }> = {
    timeout: {
      title: 'The server took too long',
      advice: 'It may be starting or overloaded. Try again, or raise the time-out.',
    },
    unreachable: {
      title: 'Sluice cannot connect',
      advice: 'Check the address, and that the machine that runs Sluice can reach it.',
    },
    unauthorized: {
      title: 'The server refused access',
      advice: 'Check the token or headers, and that they have not expired.',
    },
    not_mcp: {
      title: 'This is not an MCP endpoint',
      advice: 'Check the path. It often ends in /mcp or /sse.',
    },
    gone: {
      title: 'This address is retired',
      advice: 'Look for the new one in the vendor’s documentation.',
    },
    protocol: {
      title: 'The server’s answer is not valid MCP',
      advice: 'Try the other transport, or tell whoever runs the server.',
    },
  };

  const { error }: { error: ConnectionError } = $props();
  const { title, advice } = $derived(EXPLANATIONS[error.code]);
</script>

<Notice tone="danger" {title}>
  <p><Untrusted text={error.message} /></p>
  <p>{error.suggests_oauth ? 'The server offers sign-in with OAuth.' : advice}</p>
</Notice>
