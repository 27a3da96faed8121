<script lang="ts">
  import { read } from '#lib/api/queries.ts';
  import { matches } from '#lib/format.ts';
  import { ACTION_TYPES, APPROVAL_MODES } from '#lib/labels.ts';
  import Badge from '#lib/ui/Badge.svelte';
  import Loaded from '#lib/ui/Loaded.svelte';
  import LongList from '#lib/ui/LongList.svelte';
  import SearchBox from '#lib/ui/SearchBox.svelte';
  import Section from '#lib/ui/Section.svelte';

  const VERDICTS = { ...APPROVAL_MODES, denied: { label: 'Denied by its authority' } };

  const { name }: { name: string } = $props();
  const query = read('GET /api/agents/{name}/tools', () => ({ params: { name } }));
  let search = $state('');
</script>

<Section title="Tools it can call">
  {#snippet actions()}<SearchBox label="Search tools" bind:value={search} />{/snippet}
  <Loaded {query}>
    {#snippet children({ items })}
      <LongList
        label="Tools it can call"
        items={items.filter((tool) => matches(search, tool.public_name))}
        key={({ resource }) => resource}
        empty={items.length > 0
          ? 'No tool matches.'
          : 'None. A tool must be approved, in the team’s allowance and in this agent’s policy.'}
      >
        {#snippet children(tool)}
          <div class="row spread">
            <div class="row">
              <code>{tool.public_name}</code><Badge {...ACTION_TYPES[tool.action_type]} />
            </div>
            <span class="small muted">{VERDICTS[tool.approval].label}</span>
          </div>
        {/snippet}
      </LongList>
    {/snippet}
  </Loaded>
</Section>
