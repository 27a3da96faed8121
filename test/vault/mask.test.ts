import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { Mask } from '../../core/vault/mask.ts';

const secret = fc.stringMatching(/^[!-~]{12,40}$/);
const around = fc.string({ unit: fc.constantFrom('é', ' ', '\n', '中') });

test.each([
  ['as it is', (value) => value],
  ['inside JSON text', (value) => JSON.stringify(value).slice(1, -1)],
  ['in a URL', encodeURIComponent],
  ['in a form', (value) => new URLSearchParams({ '': value }).toString().slice(1)],
  ['in base64', (value) => btoa(value).replaceAll('=', '')],
  ['in base64url', (value) => Buffer.from(value).toString('base64url')],
])('a secret written %s is masked in values and keys at any depth', async (_, spell) => {
  await fc.assert(
    fc.property(secret, around, around, (value, before, after) => {
      const holding = (text) => ({ [before + text]: [{ deep: `${text}${after}${text}` }] });
      expect(new Mask([value]).json(holding(spell(value)))).toEqual(holding('[secret]'));
    }),
  );
});

test('a secret is masked wherever it lies in a longer base64 text', async () => {
  await fc.assert(
    fc.property(secret, fc.string(), fc.string(), (value, before, after) => {
      expect(new Mask([value]).text(btoa(before + value + after))).toContain('[secret]');
    }),
  );
});

test('a value with no secret in it is passed on untouched', async () => {
  await fc.assert(
    fc.property(fc.uuid(), fc.jsonValue(), (value, json) => new Mask([value]).json(json) === json),
  );
});

test.each([
  ['Bearer abcdef123456', 'token abcdef123456 expired', 'token [secret] expired'],
  [`Basic ${btoa('me:correct-horse')}`, 'me has correct-horse', 'me has [secret]'],
  ['theme=dark; sid=abcdef123456', 'dark abcdef123456', 'dark [secret]'],
  ['pin', 'a spinning pin', 'a spinning [secret]'],
])('the secret %j is masked in %j', (value, text, masked) => {
  expect(new Mask([value]).text(text)).toBe(masked);
});

test('of two secrets, one of which begins the other, no end is left over', () => {
  expect(new Mask(['abcdefgh', 'abcdefgh-1234']).text('abcdefgh-1234')).toBe('[secret]');
});

test('a secret of digits is masked as a number too', () => {
  const digits = '90071992547409931';
  expect(new Mask([digits]).json([JSON.rawJSON(digits), 7])).toEqual(['[secret]', 7]);
});
