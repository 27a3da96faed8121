import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { slugOf } from '../../console/src/lib/format.ts';
import { revealHidden } from '../../console/src/lib/hidden-characters.ts';
import { slug } from '../../core/organization/names.ts';

const HIDDEN = [
  '\u202E',
  '\u2066',
  '\u200B',
  '\u00AD',
  '\u3164',
  '\uFE0F',
  '\u{E0041}',
  '\u00A0',
  '\r',
  '\0',
  '\uD800',
];
const anyText = fc.string({
  unit: fc.oneof(
    fc.string({ unit: 'binary', maxLength: 1 }),
    fc.constantFrom(...HIDDEN, 'a', 'É', ' '),
  ),
});

test('revealing leaves no hidden character, and loses none', () => {
  return fc.assert(
    fc.property(anyText, (text) => {
      const parts = revealHidden(text);
      for (const part of parts)
        expect(Array.from(part.text).filter((character) => HIDDEN.includes(character))).toEqual([]);
      const restored = parts.map((part) =>
        part.hidden
          ? String.fromCodePoint(...part.text.split(' ').map((code) => parseInt(code.slice(2), 16)))
          : part.text,
      );
      expect(restored.join('')).toBe(text);
    }),
  );
});

test('ordinary text in any script is left alone', () => {
  const text = 'Grüße, 世界\n\tשלום 🙂';
  expect(revealHidden(text)).toEqual([{ text, hidden: false }]);
});

test('a suggested name is one that Sluice accepts', () => {
  return fc.assert(
    fc.property(anyText, (words) => slugOf(words) === '' || slug.safeParse(slugOf(words)).success),
  );
});
