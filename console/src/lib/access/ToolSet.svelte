<script lang="ts">
  import type { Item } from '#lib/api/types.ts';
  import { count, unbroken } from '#lib/format.ts';
  import { TOOL_STATES } from '#lib/labels.ts';
  import Badge from '#lib/ui/Badge.svelte';
  import CopyButton from '#lib/ui/CopyButton.svelte';
  import Fact from '#lib/ui/Fact.svelte';
  import Facts from '#lib/ui/Facts.svelte';
  import LongList from '#lib/ui/LongList.svelte';
  import Untrusted from '#lib/ui/Untrusted.svelte';
  import { toolAddress } from './addresses.ts';
  import NameLinks from './NameLinks.svelte';

  const STATES = {
    ...TOOL_STATES,
    connector_disabled: { label: 'Connector disabled' },
    unknown: { label: 'No such tool', tone: 'warning' },
  } as const;

  interface Props {
    toolSet: Item<'GET /api/tool-sets'>;
    startsOpen: boolean;
  }

  const { toolSet, startsOpen }: Props = $props();
  let isOpen = $derived(startsOpen);
  const eligible = $derived(toolSet.tools.filter((tool) => tool.eligible).length);
  const available = $derived(`${eligible} of ${count(toolSet.tools.length, 'tool')} available`);
</script>

<details bind:open={isOpen}>
  <summary>
    <strong>{toolSet.name}</strong>
    {#if eligible < toolSet.tools.length}<Badge tone="warning" label={available} />{:else}<span
        class="small muted"
      >
        {unbroken(available)}
      </span>{/if}
  </summary>
  {#if isOpen}
    <section class="stack" aria-label={toolSet.name}>
      <Facts>
        <Fact label="Resource">
          <div class="row">
            <code>{toolSet.resource}</code>
            <CopyButton text={toolSet.resource} label={toolSet.resource} />
          </div>
        </Fact>
        <Fact label="Teams">
          <NameLinks names={toolSet.teams} under="/teams" empty="No team’s allowance follows it." />
        </Fact>
        <Fact label="Agents">
          <NameLinks
            names={toolSet.agents}
            total={toolSet.agent_count}
            under="/agents"
            empty="No agent’s policy follows it."
          />
        </Fact>
      </Facts>
      <LongList
        label="Tools of {toolSet.name}"
        items={toolSet.tools}
        key={({ resource }) => resource}
        empty="It is empty, and so grants nothing."
      >
        {#snippet children(tool)}
          {const id = $derived(`${tool.connector}/${tool.name}`)}
          <div class="row spread">
            {#if tool.eligible}
              <a href={toolAddress(tool)}><code><Untrusted text={id} /></code></a>
            {:else}
              <code class="muted"><Untrusted text={id} /></code>
            {/if}
            {#if tool.state}
              <Badge {...STATES[tool.state]} />
            {:else if !tool.eligible}
              <Badge label="Unavailable" />
            {/if}
          </div>
        {/snippet}
      </LongList>
    </section>
  {/if}
</details>

<style>
  summary {
    padding: 0.625rem 0.875rem;
  }
  strong {
    margin-inline: 0.25rem;
  }
  section {
    padding: 0 0.875rem 0.875rem;
  }
</style>
