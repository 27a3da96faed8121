<script lang="ts">
  import type { ActionType, Agent } from '#lib/api/types.ts';
  import { ACTION_TYPES, AUTHORITY_LEVELS } from '#lib/labels.ts';
  import Options from '#lib/ui/Options.svelte';
  import SelectField from '#lib/ui/SelectField.svelte';

  let { authority = $bindable() }: { authority: Agent['authority'] } = $props();
</script>

<fieldset class="stack tight">
  <legend>Authority by action type</legend>
  <p class="small muted">It can only be stricter than a tool’s own setting.</p>
  <div class="small">
    {#each Object.keys(ACTION_TYPES) as ActionType[] as type (type)}
      <SelectField
        label={ACTION_TYPES[type].label}
        bind:value={() => authority[type] ?? 'allow', (level) => (authority[type] = level)}
      >
        <Options labels={AUTHORITY_LEVELS} />
      </SelectField>
    {/each}
  </div>
</fieldset>

<style>
  div {
    display: grid;
    grid-template-columns: repeat(3, 1fr);
    gap: 0.625rem 1rem;
  }
  @media (width < 48rem) {
    div {
      grid-template-columns: repeat(2, 1fr);
    }
  }
</style>
