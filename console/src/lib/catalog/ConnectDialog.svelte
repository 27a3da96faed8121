<script lang="ts">
  import { read } from '#lib/api/queries.ts';
  import { managesSettings } from '#lib/session.ts';
  import Dialog from '#lib/ui/Dialog.svelte';
  import Loaded from '#lib/ui/Loaded.svelte';
  import Notice from '#lib/ui/Notice.svelte';
  import Segments from '#lib/ui/Segments.svelte';
  import Untrusted from '#lib/ui/Untrusted.svelte';
  import { isLocal, SOURCES, WAYS } from './catalog.ts';
  import ConnectForm from './ConnectForm.svelte';
  import ItemFacts from './ItemFacts.svelte';
  import RecipeFacts from './RecipeFacts.svelte';
  import ServerIcon from './ServerIcon.svelte';

  const { id, onclose }: { id: string; onclose: () => void } = $props();
  const query = read('GET /api/catalog/items/{id}', () => ({ params: { id } }));
  let chosenWay = $state<string>();
</script>

<Dialog title={query.data?.title ?? 'Catalog'} wide {onclose}>
  <Loaded {query}>
    {#snippet children(item)}
      {const recipe = $derived(
        item.recipes.find(({ way }) => way === chosenWay) ?? item.recipes[0],
      )}
      <div class="about">
        <ServerIcon key={item.icon} name={item.title} rem={3} />
        <div class="stack tight">
          <p><Untrusted text={item.description} /></p>
          <ItemFacts card={item} />
        </div>
      </div>
      {#if item.needs_first}
        <Notice tone="accent" title="What you need first">{item.needs_first}</Notice>
      {:else}
        <p class="small muted">
          Listed in the {SOURCES[item.source].label}. Sluice has not reviewed it, and it will see
          what agents send to it.
        </p>
      {/if}
      {#if item.installed_as.length > 0}
        <Notice tone="success">Already installed as {item.installed_as.join(', ')}.</Notice>
      {/if}
      {#if recipe}
        {#if item.ways.length > 1}
          <div class="row">
            <Segments
              label="How to connect"
              labels={Object.fromEntries(item.ways.map((way) => [way, WAYS[way]]))}
              bind:value={() => recipe.way as string, (way) => (chosenWay = way)}
            />
          </div>
        {/if}
        <RecipeFacts {recipe} />
        {#if recipe.way === 'container' && recipe.unavailable}
          <Notice tone="warning">{recipe.unavailable}</Notice>
        {:else if !isLocal(recipe) || managesSettings()}
          {#key recipe.way}<ConnectForm {item} {recipe} oncancel={onclose} />{/key}
        {:else}
          <Notice>Ask an admin to connect it.</Notice>
        {/if}
      {/if}
    {/snippet}
  </Loaded>
</Dialog>

<style>
  .about {
    display: grid;
    grid-template-columns: auto minmax(0, 1fr);
    align-items: center;
    gap: 0.875rem;
    overflow-wrap: anywhere;
  }
</style>
