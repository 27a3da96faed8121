import type { z } from 'zod';
import type { Agent } from '../../core/access/model.ts';
import type { RateLimit } from '../../core/limits/model.ts';
import type { SpendCap } from '../../core/spend/model.ts';
import type * as contract from '../contract/spend.ts';

type RateLimitField = z.output<typeof contract.rateLimit> | null;

export function rateLimitView(limit: RateLimit | undefined): RateLimitField {
  return limit ? { calls: limit.calls, per_seconds: limit.perSeconds } : null;
}

/** A field that is null clears its limit, and one that is left out keeps it. */
export function limitsFrom(body: {
  spend_cap?: SpendCap | null;
  rate_limit?: RateLimitField;
}): Pick<Agent, 'spendCap' | 'rateLimit'> {
  const { spend_cap: cap, rate_limit: limit } = body;
  return {
    ...(cap !== undefined && { spendCap: cap ?? undefined }),
    ...(limit !== undefined && {
      rateLimit: limit ? { calls: limit.calls, perSeconds: limit.per_seconds } : undefined,
    }),
  };
}
