import { expect, onTestFinished, test, vi } from 'vitest';
import { Batcher } from '../../core/storage/batcher.ts';

test('a round trip that never ends fails its own batch, and the next one goes', async () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => vi.useRealTimers());
  const sent = Promise.withResolvers();
  const batcher = new Batcher(async (items) => {
    sent.resolve();
    return items.includes('lost') ? new Promise(() => {}) : items;
  });

  const lost = batcher.submit('lost').catch((error) => error.message);
  await sent.promise;
  const later = Promise.all([batcher.submit('a'), batcher.submit('b')]);
  await vi.runAllTimersAsync();
  expect(await lost).toBe('MongoDB did not answer in time');
  expect(await later).toEqual(['a', 'b']);
});
