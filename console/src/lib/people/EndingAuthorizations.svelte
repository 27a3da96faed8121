<!-- @component Asks before a new standing ends the authorizations that a person gave. -->
<script lang="ts">
  import NameLinks from '#lib/access/NameLinks.svelte';
  import { count } from '#lib/format.ts';
  import Notice from '#lib/ui/Notice.svelte';
  import type { Standing } from './words.ts';

  const { connectors, standing }: { connectors: string[]; standing: Standing } = $props();
  const isLost = $derived(
    standing.role === 'member' && !standing.permissions.includes('organization.settings.manage'),
  );
</script>

{#if isLost && connectors.length > 0}
  <Notice
    tone="warning"
    title="This ends the authorization of {count(connectors.length, 'connector')}"
  >
    <div class="stack tight">
      <p>
        They authorized what they will no longer manage. Calls fail until an admin authorizes again,
        or this is undone within a day; to avoid a gap, have that done first.
      </p>
      <NameLinks names={connectors} under="/connectors" />
      <label class="choice"><input type="checkbox" required />End their authorizations</label>
    </div>
  </Notice>
{/if}
