import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { SplitKeyGuard } from '../../core/models/split-key.ts';

const KEY = 'sk-sk-0123456789';

/** @returns what a caller reads of each event, at the moment that it is let through */
function streamed(text, cuts) {
  const guard = new SplitKeyGuard(KEY);
  const edges = [0, ...cuts.map((cut) => cut % (text.length + 1)).toSorted((a, b) => a - b)];
  const read = (events) => events.map(({ delta }) => delta);
  const passed = edges.flatMap((from, at) => {
    // A key that one event holds whole is masked before it gets here.
    const holder = { delta: text.slice(from, edges[at + 1]).replaceAll(KEY, '[secret]') };
    return read(guard.push(holder, [{ of: 'text', holder, field: 'delta' }]));
  });
  return [...passed, ...read(guard.flush())].join('');
}

const cuts = fc.array(fc.nat(), { maxLength: 40 });
const textOf = (...parts) => fc.array(fc.constantFrom(...parts)).map((chosen) => chosen.join(''));

test('however a stream is cut, no more than two characters of the key get out', async () => {
  await fc.assert(
    fc.property(textOf(KEY, 'sk-', ' ', 's'), cuts, (text, at) => {
      const result = streamed(text, at);
      expect(result).not.toMatch(/\d/);
      if (!text.replaceAll(KEY, '').includes('k')) expect(result).not.toContain('-');
      expect(result.split('[secret]')).toHaveLength(text.split(KEY).length);
    }),
  );
});

test('text that only begins like the key arrives whole', async () => {
  await fc.assert(
    fc.property(textOf(KEY.slice(0, -1), 'sk-', ' ', 's'), cuts, (text, at) => {
      expect(streamed(text, at)).toBe(text);
    }),
  );
});
