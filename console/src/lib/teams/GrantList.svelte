<!-- @component An allowance for someone who cannot change it here. -->
<script lang="ts">
  import LongList from '#lib/ui/LongList.svelte';
  import Untrusted from '#lib/ui/Untrusted.svelte';

  const MEANINGS: Partial<Record<string, string>> = {
    connector: 'All tools, and any approved later',
    toolset: 'Tool set',
    tool: 'One tool',
    model: 'Model',
  };

  const { grants }: { grants: string[] } = $props();
</script>

<LongList label="Granted" items={[...new Set(grants)]} key={(grant) => grant} empty="Nothing.">
  {#snippet children(grant)}
    {const kind = $derived(grant.slice(0, grant.indexOf(':')))}
    <div class="row">
      <strong><Untrusted text={grant.slice(kind.length + 1)} /></strong>
      <span class="small muted">{MEANINGS[kind]}</span>
    </div>
  {/snippet}
</LongList>
