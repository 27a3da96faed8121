<!-- @component The permissions that can be given on top of a role, in one team or everywhere. -->
<script lang="ts" generics="Extra extends Permission">
  import type { Permission } from '#lib/api/types.ts';
  import { canOver } from '#lib/session.ts';
  import { PERMISSIONS } from './words.ts';

  interface Props {
    legend: string;
    /** Those that the role lacks. */
    offered?: Extra[];
    team?: string;
    value: Extra[];
  }

  let { legend, offered = [], team, value = $bindable() }: Props = $props();
  const startsOpen = value.length > 0;

  function tick(permission: Extra, isOn: boolean) {
    value = [...value.filter((other) => other !== permission), ...(isOn ? [permission] : [])];
  }
</script>

{#if offered.length > 0}
  <details open={startsOpen}>
    <summary class="small">{legend}</summary>
    <div role="group" aria-label={legend}>
      {#each offered as permission (permission)}
        {const mayGive = $derived(canOver(permission, { team }))}
        <label
          class={['choice', !mayGive && 'muted']}
          title={mayGive ? permission : 'You cannot give what you do not hold.'}
        >
          <input
            type="checkbox"
            disabled={!mayGive}
            bind:checked={() => value.includes(permission), (isOn) => tick(permission, isOn)}
          />{PERMISSIONS[permission]}
        </label>
      {/each}
    </div>
  </details>
{/if}

<style>
  div {
    display: grid;
    grid-template-columns: repeat(auto-fill, minmax(min(17rem, 100%), 1fr));
    gap: 0.25rem 1rem;
    padding-top: 0.375rem;
  }
</style>
