<script lang="ts">
  import ScanSearch from '@lucide/svelte/icons/scan-search';
  import { readAll } from '#lib/api/queries.ts';
  import type { Item } from '#lib/api/types.ts';
  import { matches } from '#lib/format.ts';
  import RuleTable from '#lib/rules/RuleTable.svelte';
  import Button from '#lib/ui/Button.svelte';
  import CodeBlock from '#lib/ui/CodeBlock.svelte';
  import EmptyState from '#lib/ui/EmptyState.svelte';
  import Loaded from '#lib/ui/Loaded.svelte';
  import PageHeader from '#lib/ui/PageHeader.svelte';
  import SearchBox from '#lib/ui/SearchBox.svelte';
  import Section from '#lib/ui/Section.svelte';

  const EXAMPLE = `rules:
  - id: secrets
    action: redact
    match:
      secrets: true`;
  const COVERAGE = {
    organization: 'They cover every tool of every connector.',
    connector: 'They cover this connector, after the organization’s rules.',
    tool: 'They cover this tool, after its connector’s rules.',
  };

  const query = readAll('GET /api/rules');
  let search = $state('');
  let shown = $state(50);

  function placeOf({ connector, tool }: Item<'GET /api/rules'>): string {
    if (connector === null) return 'Organization';
    return tool === null ? `Connector ${connector}` : `Tool ${connector}/${tool}`;
  }

  const places = $derived([
    ...Map.groupBy(
      (query.data ?? []).filter((rule) =>
        matches(search, rule.id, rule.action, rule.match.regex, placeOf(rule)),
      ),
      placeOf,
    ),
  ]);
</script>

<PageHeader
  title="Rules"
  description="What is blocked, redacted or noted in arguments and results, in the order in which it is evaluated. Change them in the organization’s file."
>
  {#if query.data?.length}<SearchBox label="Search rules" bind:value={search} />{/if}
</PageHeader>
<Loaded {query}>
  {#snippet children(all)}
    {#if all.length === 0}
      <EmptyState
        icon={ScanSearch}
        title="No rules yet"
        description="To keep keys and passwords out of every call and result, add this to the organization’s file and run sluice config:apply."
      />
      <CodeBlock label="example rule" text={EXAMPLE} />
    {:else}
      {#each places.slice(0, shown) as [place, rules] (place)}
        <Section title={place} description={rules[0] && COVERAGE[rules[0].level]}>
          <RuleTable label="Rules: {place}" {rules} />
        </Section>
      {:else}
        <EmptyState title="No rule matches" />
      {/each}
      {#if places.length > shown}
        <div class="row"><Button onclick={() => (shown *= 2)}>Show more</Button></div>
      {/if}
    {/if}
  {/snippet}
</Loaded>
