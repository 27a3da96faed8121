import { addressValue } from '../address.ts';
import type { CallRecord, Query } from '../api/types.ts';

const HOUR_MS = 3_600_000;

export const PERIODS: Record<string, { label: string; hours: number }> = {
  '1h': { label: 'Last hour', hours: 1 },
  '24h': { label: 'Last 24 hours', hours: 24 },
  '7d': { label: 'Last 7 days', hours: 7 * 24 },
  '30d': { label: 'Last 30 days', hours: 30 * 24 },
};

export function filtersInAddress(): Query<'GET /api/requests'> {
  const hours = PERIODS[addressValue('period')]?.hours;
  const resource = addressValue('resource');
  return {
    agent: addressValue('agent'),
    team: addressValue('team'),
    // The list shows a tool as `connector/tool`, so that is what people type.
    resource: /^[^:/]+\//.test(resource) ? `tool:${resource}` : resource,
    outcome: addressValue('outcome') as CallRecord['outcome'],
    approval_id: addressValue('approval_id'),
    since: hours ? new Date(Date.now() - hours * HOUR_MS).toISOString() : undefined,
  };
}
