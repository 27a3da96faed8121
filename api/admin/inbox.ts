import type { z } from 'zod';
import { type InboxItem, readInbox } from '../../core/checks/inbox.ts';
import { pageOf } from '../../core/storage/paging.ts';
import type * as contract from '../contract/inbox.ts';
import { type Handlers, listOf } from './handler.ts';
import { toolView } from './tool-views.ts';

function itemView({
  kind,
  at,
  connector,
  tool,
  message,
}: InboxItem): z.output<typeof contract.inboxItem> {
  return {
    kind,
    at,
    connector: connector.id,
    source: connector.source,
    auth: connector.connection?.auth.kind ?? 'none',
    message: message ?? null,
    tool: tool?.name ?? null,
    review: tool ? toolView(tool) : null,
  };
}

export const inboxHandlers: Handlers<typeof contract.inboxRoutes> = {
  'GET /api/inbox': async ({ query, services }) => {
    const page = pageOf(await readInbox(services), query);
    return listOf(page, page.items.map(itemView));
  },
};
