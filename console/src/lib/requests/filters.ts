import { addressValue } from '../address.ts';
import type { CallRecord, Query } from '../api/types.ts';

const HOUR_MS = 3_600_000;

export const PERIODS: Record<string, { label: string; hours: number }> = {
  '1h': { label: 'Last hour', hours: 1 },
  '6h': { label: 'Last 6 hours', hours: 6 },
  '24h': { label: 'Last 24 hours', hours: 24 },
  '7d': { label: 'Last 7 days', hours: 7 * 24 },
  '30d': { label: 'Last 30 days', hours: 30 * 24 },
  '90d': { label: 'Last 90 days', hours: 90 * 24 },
};

type Filters = Query<'GET /api/requests.csv'>;

/** The filters that the overview and the list share. */
export function scopeInAddress(): Omit<
  Filters,
  'outcome' | 'error_code' | 'approval_id' | 'run_id'
> {
  const resource = addressValue('resource');
  return {
    agent: addressValue('agent'),
    team: addressValue('team'),
    connector: addressValue('connector'),
    // The list shows a tool as `connector/tool`, so that is what people type.
    resource: /^[^:/]+\//.test(resource) ? `tool:${resource}` : resource,
    since: addressValue('since'),
    until: addressValue('until'),
  };
}

export function filtersInAddress(): Filters {
  const hours = PERIODS[addressValue('period')]?.hours;
  return {
    ...scopeInAddress(),
    outcome: addressValue('outcome') as CallRecord['outcome'],
    error_code: addressValue('error_code'),
    approval_id: addressValue('approval_id'),
    ...(hours && { since: new Date(Date.now() - hours * HOUR_MS).toISOString() }),
  };
}
