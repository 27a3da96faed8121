import type { Item } from '../api/types.ts';
import type { Tone } from '../ui/types.ts';

export type Account = Item<'GET /api/accounts'>;

export const ACCOUNT_STATES: Record<Account['state'], { label: string; tone?: Tone }> = {
  none: { label: 'Not connected' },
  active: { label: 'Connected', tone: 'success' },
  retrying: { label: 'Renewal is failing', tone: 'warning' },
  refused: { label: 'Refused', tone: 'danger' },
  expired: { label: 'Expired', tone: 'danger' },
};

const ADVICE: Partial<Record<Account['state'], string>> = {
  retrying: 'The vendor is not answering. Sluice keeps trying, and you need do nothing.',
  refused: 'The server refused this account on the last call. Connect it again.',
  expired: 'The vendor has ended this authorization. Connect it again.',
};

export function adviceOn({ state, missing_scope }: Account): string | undefined {
  const asksForMore = 'The server asks for more access. Connect it again to grant that.';
  return ADVICE[state] ?? (missing_scope ? asksForMore : undefined);
}
