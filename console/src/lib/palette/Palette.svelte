<!-- @component Jumps to any page, connector, tool, agent, team, model or person by its name. -->
<script lang="ts">
  import Dialog from '#lib/ui/Dialog.svelte';
  import Untrusted from '#lib/ui/Untrusted.svelte';
  import { findPlaces } from './places.svelte.ts';

  const STEPS: Partial<Record<string, number>> = { ArrowDown: 1, ArrowUp: -1 };

  const { onclose }: { onclose: () => void } = $props();
  const id = $props.id();
  let search = $state('');
  // By address, so that the choice stays put when more results arrive.
  let chosen = $state<string>();
  const places = findPlaces(() => search);
  const found = $derived(places.found);
  const active = $derived(
    Math.max(
      0,
      found.findIndex(({ href }) => href === chosen),
    ),
  );
  const option = () => document.getElementById(`${id}-${active}`);

  function onkeydown(event: KeyboardEvent) {
    const step = STEPS[event.key];
    if (event.isComposing || (!step && event.key !== 'Enter')) return;
    event.preventDefault();
    if (!step) return option()?.click();
    chosen = found.at((active + step) % found.length)?.href;
    option()?.scrollIntoView({ block: 'nearest' });
  }
</script>

<Dialog title="Go to" wide {onclose}>
  <input
    role="combobox"
    aria-label="Name of a page, connector, tool or agent"
    aria-controls={id}
    aria-expanded={found.length > 0}
    aria-activedescendant={found.length > 0 ? `${id}-${active}` : undefined}
    placeholder="A page, connector, tool, agent, team or person"
    autocomplete="off"
    autocapitalize="off"
    spellcheck="false"
    bind:value={search}
    oninput={() => (chosen = undefined)}
    {onkeydown}
  />
  {#if found.length > 0}
    <div {id} role="listbox" aria-label="Places">
      {#each found as place, index (place.href)}
        <a
          id="{id}-{index}"
          role="option"
          aria-selected={index === active}
          tabindex="-1"
          href={place.href}
          onclick={() => setTimeout(onclose)}
          onpointermove={() => (chosen = place.href)}
        >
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
