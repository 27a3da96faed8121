<script lang="ts">
  import { resourceAddress } from '#lib/access/addresses.ts';
  import { AddressSearch } from '#lib/address.svelte.ts';
  import { read } from '#lib/api/queries.ts';
  import { cost, matches } from '#lib/format.ts';
  import { ACTION_TYPES, APPROVAL_MODES } from '#lib/labels.ts';
  import { rate } from '#lib/spend/limits.ts';
  import Badge from '#lib/ui/Badge.svelte';
  import Button from '#lib/ui/Button.svelte';
  import Loaded from '#lib/ui/Loaded.svelte';
  import LongList from '#lib/ui/LongList.svelte';
  import SearchBox from '#lib/ui/SearchBox.svelte';
  import Section from '#lib/ui/Section.svelte';

  const VERDICTS = { ...APPROVAL_MODES, denied: { label: 'Denied by its authority' } };

  const { name }: { name: string } = $props();
  const query = read('GET /api/agents/{name}/tools', () => ({ params: { name } }));
  const search = new AddressSearch();
</script>

<Section title="Tools it can call">
  {#snippet actions()}
    <div class="row">
      <Button href="/access?agent={name}">Explain access</Button>
      <SearchBox label="Search tools" bind:value={search.text} />
    </div>
  {/snippet}
  <Loaded {query}>
    {#snippet children({ items, under_cap: isUnderCap })}
      <LongList
        label="Tools it can call"
        items={items.filter((tool) => matches(search.text, tool.public_name))}
        atFirst={10}
        key={({ resource }) => resource}
        empty={items.length > 0
          ? 'No tool matches.'
          : 'None. A tool must be approved, in the team’s allowance and in this agent’s policy.'}
      >
        {#snippet children(tool)}
          <div class="row spread">
            <div class="row">
              <a href="{resourceAddress(tool.resource)}?agent={name}">
                <code>{tool.public_name}</code>
              </a><Badge {...ACTION_TYPES[tool.action_type]} />
            </div>
            {#if isUnderCap && tool.cost_per_call_micros === null}
              <Badge tone="danger">No price, so the cap refuses it</Badge>
            {:else}
              <span class="small muted">
                {#if tool.cost_per_call_micros !== null}{cost(tool.cost_per_call_micros)} a call ·{/if}
                {#if tool.rate_limit}At most {rate(tool.rate_limit)} ·{/if}
                {VERDICTS[tool.approval].label}
              </span>
            {/if}
          </div>
        {/snippet}
      </LongList>
    {/snippet}
  </Loaded>
</Section>
