import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { Balances } from '../../core/spend/balances.ts';
import { periodEnd } from '../../core/spend/model.ts';

const cap = fc.option(fc.record({ micros: fc.nat(300), per: fc.constantFrom('day', 'month') }), {
  nil: undefined,
});
const account = (kind) =>
  fc.record({ kind: fc.constant(kind), name: fc.constantFrom('a', 'b'), cap });
const charge = fc.record({
  accounts: fc.tuple(account('team'), account('agent')),
  at: fc.date({ min: new Date('2027-12-30'), max: new Date('2028-01-03'), noInvalidDate: true }),
  micros: fc.nat(100),
});
const periodOf = (at, per) => at.toISOString().slice(0, per === 'day' ? 10 : 7);

test('a charge is admitted exactly when all its caps have room, as caps and days change', () => {
  return fc.assert(
    fc.property(fc.array(charge, { maxLength: 60, size: 'max' }), (charges) => {
      const balances = new Balances();
      const admitted = [];
      for (const next of charges) {
        const spent = ({ kind, name, cap: { per } }) =>
          admitted
            .filter(({ at }) => periodOf(at, per) === periodOf(next.at, per))
            .filter(({ accounts }) => accounts.some((it) => it.kind === kind && it.name === name))
            .reduce((sum, { micros }) => sum + micros, 0);
        const fits = next.accounts.every(
          (it) => !it.cap || spent(it) + next.micros <= it.cap.micros,
        );
        expect(balances.admit(next) === undefined).toBe(fits);
        if (fits) admitted.push(next);
      }
    }),
  );
});

test('a period ends at the first instant of the next one', () => {
  const at = fc.date({
    min: new Date('2000-01-01'),
    max: new Date('2200-01-01'),
    noInvalidDate: true,
  });
  return fc.assert(
    fc.property(at, fc.constantFrom('day', 'month'), (now, per) => {
      const end = periodEnd(per, now);
      expect(periodOf(new Date(end - 1), per)).toBe(periodOf(now, per));
      expect(periodOf(end, per)).not.toBe(periodOf(now, per));
    }),
  );
});
