<!-- @component Switches between the two pages that add a connector. -->
<script lang="ts">
  import { goto } from '$app/navigation';
  import { managesSettings } from '#lib/session.ts';
  import Segments from '#lib/ui/Segments.svelte';

  const KINDS = {
    remote: { label: 'Remote server', href: '/add-connector' },
    local: { label: 'Local server', href: '/add-local-server' },
  };

  const { kind }: { kind: keyof typeof KINDS } = $props();
</script>

{#if managesSettings()}
  <Segments
    label="Kind of server"
    labels={KINDS}
    bind:value={() => kind, (chosen) => void goto(KINDS[chosen].href)}
  />
{/if}
