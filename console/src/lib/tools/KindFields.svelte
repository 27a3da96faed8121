<script lang="ts">
  import { ACTION_TYPES, APPROVAL_MODES, CLASSIFICATIONS } from '#lib/labels.ts';
  import Options from '#lib/ui/Options.svelte';
  import { type Kind, reclassified } from './kind.ts';

  const { read, ...ACTIONS } = ACTION_TYPES;

  let {
    tool,
    kind = $bindable(),
    disabled = false,
  }: { tool: string; kind: Kind; disabled?: boolean } = $props();
  const isAction = $derived(kind.classification === 'action');
</script>

<div class="small">
  <select
    aria-label="Classification of {tool}"
    title="Classification"
    {disabled}
    bind:value={() => kind.classification, (chosen) => (kind = reclassified(kind, chosen))}
  >
    <Options labels={CLASSIFICATIONS} />
  </select>
  <select
    aria-label="Action type of {tool}"
    title="Action type"
    disabled={disabled || !isAction}
    bind:value={() => kind.action_type, (action_type) => (kind = { ...kind, action_type })}
  >
    <Options labels={isAction ? ACTIONS : { read }} />
  </select>
  <select
    aria-label="Approval of {tool}"
    title="Approval"
    {disabled}
    bind:value={() => kind.approval, (approval) => (kind = { ...kind, approval })}
  >
    <Options labels={APPROVAL_MODES} />
  </select>
</div>

<style>
  div {
    display: grid;
    flex: 0 1 26rem;
    grid-template-columns: 3fr 4fr 5fr;
    gap: 0.375rem;
  }
  @media (width < 30rem) {
    div {
      flex: 1 1 14rem;
      grid-template-columns: 1fr 1fr;
    }
    select:last-child {
      grid-column: span 2;
    }
  }
</style>
