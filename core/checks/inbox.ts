// The inbox stores nothing. It is read off what is true now, so an item goes when its cause does.
import { hash } from 'node:crypto';
import type { Connector } from '../connectors/model.ts';
import type { Services } from '../services.ts';
import { stateOf, type Tool } from '../tools/model.ts';

export const INBOX_KINDS = ['new_tool', 'changed_tool', 'auth_expired'] as const;

export interface InboxItem {
  /** Sorts by time. */
  uid: string;
  kind: (typeof INBOX_KINDS)[number];
  at: string;
  connector: Connector;
  tool?: Tool;
  message?: string;
}

function inboxKindOf(tool: Tool): 'new_tool' | 'changed_tool' | undefined {
  const state = stateOf(tool);
  if (state === 'drift') return 'changed_tool';
  return state === 'undeclared' && tool.isNew ? 'new_tool' : undefined;
}

export async function readInbox({
  organization: { snapshot },
  health,
}: Services): Promise<InboxItem[]> {
  const connectors = snapshot.connectors.all().filter((connector) => connector.enabled);
  const healthByUid = await health.of(connectors);
  const items: Omit<InboxItem, 'uid'>[] = [];

  for (const connector of connectors) {
    const { error, checkedAt } = healthByUid.get(connector.uid) ?? {};
    if (error?.code === 'unauthorized' && checkedAt) {
      items.push({
        kind: 'auth_expired',
        at: checkedAt.toISOString(),
        connector,
        message: error.message,
      });
    }
    for (const tool of snapshot.toolsByConnector.all(connector.id)) {
      const kind = inboxKindOf(tool);
      if (kind) items.push({ kind, at: tool.changedAt ?? connector.createdAt, connector, tool });
    }
  }
  return items.map((item) => ({
    ...item,
    uid: `${item.at} ${hash('sha256', item.tool?.id ?? item.connector.id)}`,
  }));
}
