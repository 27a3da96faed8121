import { expect, onTestFinished, test, vi } from 'vitest';
import { idFloor, newId } from '../../core/storage/ids.ts';

test('ids keep their length and order while the clock stands behind them', () => {
  const floor = idFloor(Date.now());
  const ids = [newId()];
  vi.setSystemTime(Date.now() - 60_000);
  onTestFinished(() => vi.useRealTimers());
  // Under load, a clock that was set back a minute is behind for this many calls and more.
  for (let made = 0; made < 70_000; made++) ids.push(newId());

  const misfit = ids.find((id, index) => id.length !== 24 || id <= (ids[index - 1] ?? floor));
  expect(misfit).toBeUndefined();
});
