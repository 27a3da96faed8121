<script lang="ts">
  import { SLOW_POLL_MS } from '#lib/api/live.ts';
  import { read, readAll } from '#lib/api/queries.ts';
  import { count } from '#lib/format.ts';
  import { connectorStatus } from '#lib/labels.ts';
  import { canAnywhere } from '#lib/session.ts';
  import Badge from '#lib/ui/Badge.svelte';
  import Loaded from '#lib/ui/Loaded.svelte';
  import LongList from '#lib/ui/LongList.svelte';
  import Section from '#lib/ui/Section.svelte';
  import type { Tone } from '#lib/ui/types.ts';
  import Untrusted from '#lib/ui/Untrusted.svelte';

  interface Concern {
    href: string;
    text: string;
    detail?: string;
    badge: { label: string; tone?: Tone };
  }

  const connectors = readAll('GET /api/connectors', () => ({ query: { per_section: 0 } }));
  const pending = read('GET /api/approvals/count', () => ({
    enabled: canAnywhere('approvals.decide'),
    refetchInterval: SLOW_POLL_MS,
  }));

  const items = $derived.by((): Concern[] => {
    const waiting = pending.data?.pending ?? 0;
    const enabled = connectors.data?.filter((connector) => connector.enabled) ?? [];
    return [
      ...(waiting > 0
        ? [
            {
              href: '/approvals',
              text: `${pending.data?.is_more ? 'More than ' : ''}${count(waiting, 'call')} waiting for a decision`,
              badge: { label: 'Approvals', tone: 'accent' as const },
            },
          ]
        : []),
      ...enabled
        .filter((connector) => connectorStatus(connector).tone === 'danger')
        .map(({ name, error, ...standing }) => ({
          href: `/connectors/${name}`,
          text: `${name} failed its last check`,
          detail: error?.message,
          badge: connectorStatus(standing),
        })),
      ...enabled
        .filter(({ tools_to_review }) => tools_to_review > 0)
        .map(({ name, tools_to_review }) => ({
          href: `/connectors/${name}?show=review`,
          text: `${name} has ${count(tools_to_review, 'new or changed tool')}`,
          badge: { label: 'Review', tone: 'warning' as const },
        })),
    ];
  });
</script>

<Section title="Needs attention">
  <Loaded query={connectors}>
    <LongList
      label="Needs attention"
      {items}
      key={({ text }) => text}
      empty="Nothing needs you now."
    >
      {#snippet children({ href, text, detail, badge })}
        <a class="row spread" {href}>{text}<Badge {...badge} /></a>
        {#if detail}<p class="small muted"><Untrusted text={detail} /></p>{/if}
      {/snippet}
    </LongList>
  </Loaded>
</Section>

<style>
  a {
    flex-wrap: nowrap;
    overflow-wrap: anywhere;
  }
  a:not(:hover) {
    text-decoration: none;
  }
</style>
