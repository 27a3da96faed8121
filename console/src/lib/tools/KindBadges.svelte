<!-- @component How a tool is declared, where that cannot be changed. -->
<script lang="ts">
  import { ACTION_TYPES, APPROVAL_MODES, CLASSIFICATIONS } from '#lib/labels.ts';
  import Badge from '#lib/ui/Badge.svelte';
  import type { Kind } from './kind.ts';

  const { kind }: { kind: Kind } = $props();
</script>

<div class="row tight">
  <Badge {...CLASSIFICATIONS[kind.classification]} />
  {#if kind.classification === 'action'}<Badge {...ACTION_TYPES[kind.action_type]} />{/if}
  <Badge {...APPROVAL_MODES[kind.approval]} />
</div>
