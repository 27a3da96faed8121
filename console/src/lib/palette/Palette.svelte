<!-- @component Jumps to any page, connector, tool, agent, team, model or person by its name. -->
<script lang="ts">
  import { ActiveOption } from '#lib/ui/active-option.svelte.ts';
  import Dialog from '#lib/ui/Dialog.svelte';
  import Untrusted from '#lib/ui/Untrusted.svelte';
  import { findPlaces } from './places.svelte.ts';

  const { onclose }: { onclose: () => void } = $props();
  const id = $props.id();
  let search = $state('');
  const places = findPlaces(() => search);
  const found = $derived(places.found);
  const active = new ActiveOption(id, () => found.map(({ href }) => href));
</script>

<Dialog title="Go to" wide {onclose}>
  <input
    role="combobox"
    aria-label="Name of a page, connector, tool or agent"
    aria-controls={id}
    aria-expanded={found.length > 0}
    aria-activedescendant={active.id}
    placeholder="A page, connector, tool, agent, team or person"
    autocomplete="off"
    autocapitalize="off"
    spellcheck="false"
    bind:value={search}
    oninput={() => (active.key = undefined)}
    onkeydown={active.onkeydown}
  />
  {#if found.length > 0}
    <div {id} role="listbox" aria-label="Places">
      {#each found as place, index (place.href)}
        <a {...active.attributesOf(index)} href={place.href} onclick={() => setTimeout(onclose)}>
          <place.icon />
          <span class="name">
            <Untrusted text={place.label} /> <span class="small muted">{place.note}</span>
          </span>
          <span class="small muted">{place.kind}</span>
        </a>
      {/each}
    </div>
  {:else}
    <p class="muted" role="status">{places.isReading ? 'Searching…' : 'Nothing has that name.'}</p>
  {/if}
  <p class="small muted wide-only"><kbd>↑</kbd> <kbd>↓</kbd> choose · <kbd>Enter</kbd> open</p>
</Dialog>

<style>
  [role='listbox'] {
    max-height: min(22rem, 50dvh);
    margin: -0.375rem -0.5rem;
    overflow-y: auto;
  }
  a {
    display: flex;
    align-items: center;
    gap: 0.625rem;
    min-height: 2.25rem;
    padding: 0 0.625rem;
    border-radius: var(--radius);
    text-decoration: none;
  }
  a :global(svg) {
    color: var(--muted);
  }
  [aria-selected='true'] {
    background: var(--hover);
  }
  .name {
    flex: 1;
    overflow: hidden;
    text-overflow: ellipsis;
    white-space: nowrap;
  }
</style>
