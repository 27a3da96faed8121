<script lang="ts">
  import Info from '@lucide/svelte/icons/info';
  import Plus from '@lucide/svelte/icons/plus';
  import { setAddressValue } from '#lib/address.ts';
  import { managesSettings } from '#lib/session.ts';
  import Badge from '#lib/ui/Badge.svelte';
  import Button from '#lib/ui/Button.svelte';
  import Untrusted from '#lib/ui/Untrusted.svelte';
  import { type Card, WAYS } from './catalog.ts';
  import ItemFacts from './ItemFacts.svelte';
  import ServerIcon from './ServerIcon.svelte';

  const { cards }: { cards: Card[] } = $props();
</script>

<ul>
  {#each cards as card (card.id)}
    {const way = $derived(card.ways[0])}
    {const connects = $derived(managesSettings() || (way !== 'container' && way !== 'package'))}
    <li class="panel">
      <ServerIcon key={card.icon} name={card.title} />
      <div class="words">
        <div class="title">
          <h3 class="cut"><Untrusted text={card.title} /></h3>
          {#if card.installed_as.length > 0}
            <Badge tone="success">Installed</Badge>
          {:else if way === 'container' || way === 'package'}
            <Badge {...WAYS[way]} />
          {/if}
        </div>
        <p class="small muted cut" title={card.description}>
          <Untrusted text={card.description} />
        </p>
        <ItemFacts {card} />
      </div>
      <Button
        icon={connects ? Plus : Info}
        aria-label="{connects ? 'Connect' : 'About'} {card.title}"
        onclick={() => setAddressValue('item', card.id)}
      />
    </li>
  {/each}
</ul>

<style>
  ul {
    display: grid;
    grid-template-columns: repeat(auto-fill, minmax(min(24rem, 100%), 1fr));
    gap: 0.625rem;
    margin: 0;
    padding: 0;
    list-style: none;
  }
  li {
    display: flex;
    align-items: center;
    gap: 0.875rem;
    padding: 0.75rem 0.875rem;
    /* However many pages are loaded, only the cards in view are laid out. */
    content-visibility: auto;
    contain-intrinsic-height: auto 3.875rem;
  }
  .words {
    flex: 1;
    min-width: 0;
  }
  .title {
    display: flex;
    align-items: center;
    gap: 0.5rem;
  }
  h3 {
    font-size: inherit;
  }
  .cut {
    overflow: hidden;
    text-overflow: ellipsis;
    white-space: nowrap;
  }
</style>
