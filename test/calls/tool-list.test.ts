import { expect, test } from 'vitest';
import { listKey } from '../../core/calls/tool-list.ts';
import { Snapshot } from '../../core/organization/snapshot.ts';

test('bridges that an agent makes up share one kept list, which no real door has', () => {
  const snapshot = new Snapshot();
  snapshot.connectors.write('crm', { id: 'crm', scope: { kind: 'organization' } });
  const keyAt = (bridge) => listKey(snapshot, { team: 'support', policy: ['*'] }, bridge);
  expect(keyAt('made-up')).toBe(keyAt('another'));
  expect(new Set([undefined, 'crm', 'made-up'].map(keyAt)).size).toBe(3);
});
