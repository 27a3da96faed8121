import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { pauseAfter } from '../../core/checks/announcements.ts';

test('a server that holds no stream open is soon asked only every five minutes', () => {
  const briefly = fc.array(fc.nat(9_999), { minLength: 10 });
  return fc.assert(
    fc.property(
      briefly,
      (streams) => streams.reduce((ms, each) => pauseAfter(ms, each), 0) === 300_000,
    ),
  );
});

test('a stream that lasted is opened again after a second', () => {
  expect(pauseAfter(300_000, 60_000)).toBe(1_000);
});
