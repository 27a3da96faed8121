import { EventEmitter } from 'node:events';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { GONE_AFTER_MS, Presence } from '../../core/organization/presence.ts';

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

/** A process on a stand-in for MongoDB, which it can be cut off from. */
async function join(seen) {
  const link = { isCut: false };
  const processes = {
    updateOne: async ({ _id }, { seenAt }) =>
      link.isCut ? Promise.reject() : seen.set(_id, seenAt),
    find: ({ seenAt }) => ({
      lean: async () => [...seen].filter(([, at]) => at > seenAt.$gt).map(([_id]) => ({ _id })),
    }),
  };
  const organization = Object.assign(new EventEmitter(), { snapshot: { revision: 0 } });
  const presence = new Presence({ model: () => processes }, organization);
  await presence.announce('worker');
  const sees = async (other) => (await presence.alive()).some(({ _id }) => _id === other.id);
  return Object.assign(link, { id: presence.processId, sees });
}

test.each([7_000, 11_000, 600_000])(
  'an outage of %i ms makes nobody look gone, and hides no death for long',
  async (outageMs) => {
    const seen = new Map();
    const all = await Promise.all([1, 2, 3].map(() => join(seen)));
    const [first, late, dead] = all;
    for (const each of all) each.isCut = true;
    await vi.advanceTimersByTimeAsync(outageMs);

    first.isCut = false;
    expect(await first.sees(late)).toBe(true);
    await vi.advanceTimersByTimeAsync(5_000);
    expect(await first.sees(late)).toBe(true);

    late.isCut = false;
    await vi.advanceTimersByTimeAsync(GONE_AFTER_MS);
    expect([await first.sees(late), await first.sees(dead)]).toEqual([true, false]);
  },
);
