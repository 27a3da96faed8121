<!-- @component The connectors that fail now, and why, whether or not anybody is calling them. -->
<script lang="ts">
  import { addressValue } from '#lib/address.ts';
  import { readAll } from '#lib/api/queries.ts';
  import { connectorStatus } from '#lib/labels.ts';
  import Badge from '#lib/ui/Badge.svelte';
  import Button from '#lib/ui/Button.svelte';
  import Section from '#lib/ui/Section.svelte';
  import Time from '#lib/ui/Time.svelte';
  import Untrusted from '#lib/ui/Untrusted.svelte';

  /** When the network is down they all fail, and the charts must stay within reach. */
  const SHOWN_AT_FIRST = 3;

  const { refetchInterval }: { refetchInterval: number } = $props();
  const query = readAll('GET /api/connectors', () => ({
    query: { per_section: 0 },
    refetchInterval,
  }));
  const failing = $derived(
    (query.data ?? [])
      .filter((connector) => connectorStatus(connector).tone === 'danger')
      .filter(({ name }) => name === (addressValue('connector') || name)),
  );
  let showsAll = $state(false);
</script>

{#if failing.length > 0}
  <Section title="Failing now">
    {#snippet actions()}
      {#if failing.length > SHOWN_AT_FIRST}
        <Button variant="ghost" onclick={() => (showsAll = !showsAll)}>
          {showsAll ? 'Show fewer' : `Show all ${failing.length}`}
        </Button>
      {/if}
    {/snippet}
    <ul class="panel divided">
      {#each showsAll ? failing : failing.slice(0, SHOWN_AT_FIRST) as connector (connector.name)}
        <li class="stack tight">
          <div class="row spread">
            <span class="row">
              <a href="/connectors/{connector.name}">{connector.name}</a>
              <Badge {...connectorStatus(connector)} />
            </span>
            <span class="small muted">
              {#if connector.discovered_at}Last passed a check <Time
                  at={connector.discovered_at}
                />{:else}Has never passed a check{/if}
            </span>
          </div>
          <p class="small"><Untrusted text={connector.error?.message ?? ''} /></p>
        </li>
      {/each}
    </ul>
  </Section>
{/if}

<style>
  li {
    padding: 0.625rem 0.875rem;
  }
  a {
    font-weight: 500;
    overflow-wrap: anywhere;
  }
</style>
