<!-- @component The teams and agents that are granted a tool. -->
<script lang="ts">
  import { readPages } from '#lib/api/queries.ts';
  import type { Reply } from '#lib/api/types.ts';
  import { APPROVAL_MODES } from '#lib/labels.ts';
  import Badge from '#lib/ui/Badge.svelte';
  import Loaded from '#lib/ui/Loaded.svelte';
  import LoadMore from '#lib/ui/LoadMore.svelte';
  import LongList from '#lib/ui/LongList.svelte';
  import Section from '#lib/ui/Section.svelte';
  import Untrusted from '#lib/ui/Untrusted.svelte';
  import { accessAddress } from './addresses.ts';

  const VERDICTS = {
    allow: APPROVAL_MODES.none,
    approve: APPROVAL_MODES.required,
    deny: { label: 'Denied by its authority', tone: 'danger' },
  } as const;

  const { tool }: { tool: Reply<'GET /api/tools/{connector}/{tool}'> } = $props();
  const agents = readPages('GET /api/tools/{connector}/{tool}/agents', () => ({
    params: { connector: tool.connector, tool: tool.name },
    query: { limit: 25 },
  }));
</script>

<Section
  title="Authorization boundary"
  description="An agent can call this tool only if its team’s allowance and its own policy both grant it."
>
  <h3>Teams</h3>
  <LongList
    label="Teams"
    items={tool.teams}
    key={({ id }) => id}
    empty={tool.scope === 'personal'
      ? 'A personal connector serves its owner’s agents, and no team.'
      : 'Not enabled in any team.'}
  >
    {#snippet children(team)}
      <div class="row spread">
        <a href="/teams/{team.id}">{team.name}</a>
        <span class="small muted">
          Through <code><Untrusted text={team.grants.join(', ')} /></code>
        </span>
      </div>
    {/snippet}
  </LongList>
  <h3>Agents</h3>
  <Loaded query={agents}>
    {#snippet children({ items })}
      <LongList
        label="Agents"
        {items}
        atFirst={Infinity}
        key={({ name }) => name}
        empty="No agent has it."
      >
        {#snippet children({ name, team, verdict })}
          <div class="row spread">
            <div class="row">
              <a href={accessAddress({ agent: name, resource: tool.resource })}>{name}</a>
              <span class="small muted">{team}</span>
            </div>
            <Badge {...VERDICTS[verdict]} />
          </div>
        {/snippet}
      </LongList>
      <LoadMore query={agents} />{/snippet}
  </Loaded>
</Section>
