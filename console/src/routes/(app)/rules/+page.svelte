<script lang="ts">
  import ScanSearch from '@lucide/svelte/icons/scan-search';
  import { readAll } from '#lib/api/queries.ts';
  import type { Item } from '#lib/api/types.ts';
  import RuleTable from '#lib/rules/RuleTable.svelte';
  import CodeBlock from '#lib/ui/CodeBlock.svelte';
  import EmptyState from '#lib/ui/EmptyState.svelte';
  import PageHeader from '#lib/ui/PageHeader.svelte';
  import Searchable from '#lib/ui/Searchable.svelte';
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

  function placeOf({ connector, tool }: Item<'GET /api/rules'>): string {
    if (connector === null) return 'Organization';
    return tool === null ? `Connector ${connector}` : `Tool ${connector}/${tool}`;
  }
</script>

<PageHeader
  title="Rules"
  description="What is blocked, redacted or noted in arguments and results, in the order in which it is evaluated. Change them in the organization’s file."
/>
<Searchable
  noun="rule"
  {query}
  textsOf={(rule) => [rule.id, rule.action, rule.match.regex, placeOf(rule)]}
>
  {#snippet empty()}
    <EmptyState
      icon={ScanSearch}
      title="No rules yet"
      description="To keep keys and passwords out of every call and result, add this to the organization’s file and run sluice config:apply."
    />
    <CodeBlock label="example rule" text={EXAMPLE} />
  {/snippet}
  {#snippet children(found)}
    {#each Map.groupBy(found, placeOf) as [place, rules] (place)}
      <Section title={place} description={rules[0] && COVERAGE[rules[0].level]}>
        <RuleTable label="Rules: {place}" {rules} />
      </Section>
    {/each}
  {/snippet}
</Searchable>
