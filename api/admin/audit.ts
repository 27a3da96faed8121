import { dateOf } from '../../core/audit/model.ts';
import { lastVerification } from '../../core/audit/verify.ts';
import { readHorizon } from '../../core/records/retention.ts';
import type { auditRoutes } from '../contract/audit.ts';
import type { Handlers } from './handler.ts';

export const auditHandlers: Handlers<typeof auditRoutes> = {
  'GET /api/audit': async ({ services }) => {
    const [{ before }, last] = await Promise.all([
      readHorizon(services),
      lastVerification(services),
    ]);
    return {
      retention_days: services.settings.retentionDays ?? null,
      removed_before: before ? dateOf(before).toISOString() : null,
      last_verification: last
        ? { at: dateOf(last._id).toISOString(), records: last.records, findings: last.findings }
        : null,
    };
  },
};
