<!-- @component The body of a page that lists all of something, with its search in the address. -->
<script lang="ts" generics="Item">
  import type { ComponentProps, Snippet } from 'svelte';
  import { AddressSearch } from '../address.svelte.ts';
  import { matches } from '../format.ts';
  import EmptyState from './EmptyState.svelte';
  import Loaded from './Loaded.svelte';
  import Parts from './Parts.svelte';
  import SearchBox from './SearchBox.svelte';

  interface Props {
    noun: string;
    query: ComponentProps<typeof Loaded<Item[]>>['query'];
    /** What the search looks in. */
    textsOf: (item: Item) => (string | null | undefined)[];
    /** Shown in place of everything while there are none. */
    empty: Snippet;
    children: Snippet<[Item[]]>;
  }

  const { noun, query, textsOf, empty, children }: Props = $props();
  const search = new AddressSearch();
  const found = $derived(query.data?.filter((one) => matches(search.text, ...textsOf(one))) ?? []);
</script>

<Loaded {query}>
  {#if query.data?.length}
    <div class="stack">
      <SearchBox label="Search {noun}s" bind:value={search.text} />
      {#if found.length > 0}
        <Parts items={found} {children} />
      {:else}
        <EmptyState title="No {noun} matches" />
      {/if}
    </div>
  {:else}
    {@render empty()}
  {/if}
</Loaded>
