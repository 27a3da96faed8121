export const MAX_RATE_SECONDS = 86_400;

export interface RateLimit {
  calls: number;
  perSeconds: number;
}

/** It opens with the first call after the last one closed, and lasts for the limit's seconds. */
export interface Window {
  openedAt: number;
  used: number;
}

/** One of the limits that a call is under. */
export interface Quota extends RateLimit {
  on: 'agent' | 'tool';
  /** Names its window among the agent's. */
  field: string;
}

export interface Exhaustion {
  quota: Quota;
  retryAt: number;
}

export function quotasOf(
  agent: { rateLimit?: RateLimit },
  tool?: { id: string; declaration?: { rateLimit?: RateLimit } },
): Quota[] {
  const quotas: Quota[] = [];
  if (agent.rateLimit) quotas.push({ ...agent.rateLimit, on: 'agent', field: 'agent' });
  const toolLimit = tool?.declaration?.rateLimit;
  // A tool's name may hold a dot or a dollar sign, and a field's may not.
  if (toolLimit)
    quotas.push({ ...toolLimit, on: 'tool', field: Buffer.from(tool.id).toString('base64url') });
  return quotas;
}

/** Of the quotas that have no room now, the last to have some again. */
export function exhaustion(
  quotas: Quota[],
  windows: Record<string, Window> | undefined,
  now: number,
): Exhaustion | undefined {
  let last: Exhaustion | undefined;
  for (const quota of quotas) {
    const window = windows?.[quota.field];
    if (!window || window.used < quota.calls) continue;
    const retryAt = window.openedAt + quota.perSeconds * 1000;
    if (retryAt > (last?.retryAt ?? now)) last = { quota, retryAt };
  }
  return last;
}

/** What the agent is told. */
export function noticeOf({ quota, retryAt }: Exhaustion): { message: string; seconds: number } {
  const { on, calls, perSeconds } = quota;
  const seconds = Math.max(1, Math.ceil((retryAt - Date.now()) / 1000));
  const limit = `${calls} ${calls === 1 ? 'call' : 'calls'} in ${perSeconds} s`;
  return {
    message: `This ${on}'s limit of ${limit} is reached. Try again in ${seconds} s.`,
    seconds,
  };
}
