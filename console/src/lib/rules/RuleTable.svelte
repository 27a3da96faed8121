<script lang="ts">
  import type { Item } from '#lib/api/types.ts';
  import { count } from '#lib/format.ts';
  import Badge from '#lib/ui/Badge.svelte';
  import Table from '#lib/ui/Table.svelte';
  import Untrusted from '#lib/ui/Untrusted.svelte';

  type Rule = Item<'GET /api/rules'>;

  const ACTIONS = {
    block: { label: 'Block', tone: 'danger', hint: 'A match refuses the call or its result.' },
    redact: { label: 'Redact', tone: 'warning', hint: 'A marker takes the place of each match.' },
    detect: { label: 'Detect', hint: 'A match changes nothing, and the record names the rule.' },
  } as const;
  const READS = { arguments: 'Arguments', results: 'Results', both: 'Arguments and results' };

  const { label, rules }: { label: string; rules: Rule[] } = $props();
</script>

{#snippet reads({ applies, argument }: Rule)}
  {#if argument === null}{READS[applies]}{:else}Argument <code>{argument}</code>{/if}
{/snippet}

<Table {label}>
  {#snippet head()}
    <th class="id">Rule</th>
    <th class="action wide-only">Action</th>
    <th class="reads wide-only">Reads</th>
    <th>Matches</th>
  {/snippet}
  {#each rules as rule (rule.id)}
    {const { regex, max_length: maxLength, allow } = $derived(rule.match)}
    <tr>
      <td>
        <strong>{rule.id}</strong>
        <div class="narrow-only">
          <Badge {...ACTIONS[rule.action]} />
          <p class="small muted">{@render reads(rule)}</p>
        </div>
      </td>
      <td class="wide-only"><Badge {...ACTIONS[rule.action]} /></td>
      <td class="wide-only">{@render reads(rule)}</td>
      <td class="match">
        {#if regex !== undefined}
          <code><Untrusted text={regex} /></code>
          {#if rule.unbounded}
            <p class="small muted">
              Its repetition has no bound, so any text over 1.25 MiB counts as a match.
            </p>
          {/if}
        {:else if maxLength !== undefined}
          Text longer than {count(maxLength, 'character')}
        {:else if allow}
          Anything but <code><Untrusted text={allow.join(', ')} /></code>
        {:else}
          Keys, tokens and passwords
        {/if}
      </td>
    </tr>
  {/each}
</Table>

<style>
  td {
    vertical-align: baseline;
    overflow-wrap: anywhere;
  }
  .match {
    white-space: normal;
  }
  strong {
    font-weight: 500;
  }
  .id {
    width: 45%;
  }
  .action {
    width: 10%;
  }
  .reads {
    width: 22%;
  }
  @media (width >= 48rem) {
    .narrow-only {
      display: none;
    }
    .id {
      width: 22%;
    }
  }
</style>
