// One connection can go silent while the server answers on all the others.
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { ApprovalStore } from '../../core/approvals/store.ts';
import { Organization } from '../../core/organization/organization.ts';
import { Payloads } from '../../core/vault/payloads.ts';

/** Any chain of calls on it is a query that is never answered. */
const silent = new Proxy(() => {}, {
  get: (_, name) => (name === 'then' ? () => {} : silent),
  apply: () => silent,
});

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

test.each([
  ['reading an approval', () => new ApprovalStore(silent).get('id')],
  ['reading it durably', () => new ApprovalStore(silent).getDurable('id')],
  ['looking for one to join', () => new ApprovalStore(silent).joinable('key')],
  ['looking for an identical call', () => new ApprovalStore(silent).lastRunOf('key')],
  ['changing an approval', () => new ApprovalStore(silent).updateIf('id', {}, {})],
  ['reading the organization', () => new Organization(silent).catchUp()],
  ['reading a payload', () => new Payloads(silent).read('id')],
])('%s gives up on a silent connection', async (_, ask) => {
  const failed = vi.fn();
  ask().catch(failed);
  await vi.advanceTimersByTimeAsync(60_000);
  expect(failed).toHaveBeenCalledWith(expect.objectContaining({ name: 'MongooseError' }));
});
