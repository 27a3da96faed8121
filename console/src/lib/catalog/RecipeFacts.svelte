<!-- @component Where a catalog item's calls would go, or what would run. -->
<script lang="ts">
  import Fact from '#lib/ui/Fact.svelte';
  import Facts from '#lib/ui/Facts.svelte';
  import Untrusted from '#lib/ui/Untrusted.svelte';
  import type { Recipe } from './catalog.ts';

  const { recipe }: { recipe: Recipe } = $props();
  const fieldNames = (secret: boolean) =>
    recipe.fields.flatMap((field) => (field.secret === secret ? field.name : [])).join(', ');
</script>

{#snippet code(label: string, text: string)}
  {#if text}<Fact {label}><code><Untrusted {text} /></code></Fact>{/if}
{/snippet}

<Facts>
  {#if recipe.way === 'package'}
    {@render code('Runs', [recipe.runner, recipe.package, ...recipe.args].join(' '))}
  {:else if recipe.way === 'container'}
    {@render code('Image', recipe.image)}
    {@render code('Secrets', fieldNames(true))}
    {@render code('Settings', fieldNames(false))}
    <Fact label="Hosts">
      <Untrusted text={recipe.hosts ? recipe.hosts.join(', ') || 'None' : 'Not stated'} />
    </Fact>
    {#if recipe.needs_host_folders}<Fact label="Files">Folders of the host</Fact>{/if}
    {#if recipe.needs_engine_socket}<Fact label="Engine">The container engine’s socket</Fact>{/if}
  {:else}
    {@render code('Address', recipe.url)}
    {#each recipe.headers as { name, value } (name)}
      {@render code('Header', `${name}: ${value}`)}
    {/each}
  {/if}
</Facts>
