import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Budget } from '../../core/rules/budget.ts';
import { compilePattern } from '../../core/rules/pattern.ts';
import { matchesIn, WINDOW_BYTES } from '../../core/rules/search.ts';
import { onArguments, onResult, onText, rule } from './engine.ts';

const LETTERS = ['a', 'b', '1', ' ', '\n', 'é', '日', '😀'];
const texts = fc.string({ unit: fc.constantFrom(...LETTERS), maxLength: 300, size: 'max' });

/** At most 3 pieces of 3 characters of 4 bytes, in syntax that JavaScript and RE2 read alike. */
const LONGEST_MATCH = 36;
const piece = fc
  .tuple(
    fc.constantFrom('a', 'b', '1', 'é', '日', '😀', '.', '\\w', '\\s', '[^a]', '(?:a|日)'),
    fc.constantFrom('', '', '?', '{2}', '{1,3}', '{1,3}?'),
  )
  .map((parts) => parts.join(''));
const plainSources = fc.array(piece, { minLength: 1, maxLength: 3 }).map((all) => all.join(''));
const sources = fc
  .tuple(fc.constantFrom('', '', '^', '\\b'), plainSources, fc.constantFrom('', '', '$', '\\b'))
  .map((parts) => parts.join(''));

const isFilled = ({ start, end }) => end > start;
const wholeTextMatches = (source, text) =>
  [...text.matchAll(new RegExp(source, 'gu'))]
    .map((match) => ({ start: match.index, end: match.index + match[0].length }))
    .filter(isFilled);
const windowedMatches = (source, text, windowBytes) =>
  [...matchesIn(text, compilePattern(source), new Budget(), windowBytes)].filter(isFilled);

describe('windows', () => {
  test("find what JavaScript's own engine finds in the whole text, for a bounded pattern", async () => {
    const windows = fc.integer({ min: 40, max: 70 }).map((half) => half * 2);
    expect(LONGEST_MATCH).toBeLessThan(40);
    await fc.assert(
      fc.property(sources, texts, windows, (source, text, windowBytes) => {
        expect(windowedMatches(source, text, windowBytes)).toEqual(wholeTextMatches(source, text));
      }),
      { numRuns: 1_500 },
    );
  });

  test('find a match, and invent none, across each edge of full-sized windows', async () => {
    const card = String.raw`\b[0-9]{13,19}\b`;
    const placement = fc.record({
      filler: fc.constantFrom(' ', 'é', '日', '😀'),
      edge: fc.constantFrom(0.5, 1, 1.5),
      before: fc.integer({ min: 0, max: 24 }),
      digits: fc.constantFrom(16, 22),
    });
    await fc.assert(
      fc.property(placement, ({ filler, edge, before, digits }) => {
        const fill = (bytes) => filler.repeat(bytes / Buffer.byteLength(filler));
        const head = fill(edge * WINDOW_BYTES - before);
        const text = head + '4'.repeat(digits) + fill(WINDOW_BYTES);
        expect(windowedMatches(card, text)).toEqual(
          digits === 16 ? [{ start: head.length, end: head.length + 16 }] : [],
        );
      }),
      { numRuns: 30 },
    );
  });

  test.each([
    ['a*', true],
    ['a+?', true],
    ['(ab){2,}', true],
    [String.raw`\\+`, true],
    [String.raw`[\]]+`, true],
    ['a{2,9}b?', false],
    [String.raw`\+\*a\{2,}`, false],
    ['[+*][]+][^]*][[:alpha:]+]', false],
    [String.raw`\Qa+b*\E`, false],
  ])('%s is unbounded: %s', (source, isUnbounded) => {
    expect(compilePattern(source).isUnbounded).toBe(isUnbounded);
  });

  test('an unbounded pattern is exact up to one window, and counts as matching past it', () => {
    const unbounded = [rule('sql', 'block', { regex: String.raw`DROP\s+TABLE` })];
    const bounded = [rule('sql', 'block', { regex: String.raw`DROP\s{1,100}TABLE` })];
    expect(onText(unbounded, 'x'.repeat(1_310_720)).action).toBeUndefined();
    expect(onText(unbounded, 'x'.repeat(1_310_721)).action).toBe('block');
    expect(onText(unbounded, '日'.repeat(436_905)).action).toBeUndefined();
    expect(onText(unbounded, '日'.repeat(436_907)).action).toBe('block');
    expect(onText(bounded, 'x'.repeat(4_000_000)).action).toBeUndefined();
    expect(onText(bounded, `${'x'.repeat(4_000_000)}DROP  TABLE`).action).toBe('block');
  });

  test('an unbounded redaction replaces the text from where it could not finish', () => {
    const rules = [rule('ids', 'redact', { regex: 'id=[0-9]+' })];
    const { text } = onText(rules, `a id=1 b id=22 c${'x'.repeat(2_000_000)}`);
    expect(text).toBe('a [redacted:ids] b [redacted:ids][redacted:ids]');
  });

  test('a match longer than a window is redacted, though shorter ones lie inside it', () => {
    const rules = [rule('r', 'redact', { regex: 'BEGIN(?s:.*)END|id=[0-9]+' })];
    const { text } = onText(rules, `id=1 BEGIN private id=2 ${'x'.repeat(WINDOW_BYTES)} END`);
    expect(text).toBe('[redacted:r][redacted:r]');
  });

  test('cover every character of every match of an unbounded pattern, however long', async () => {
    const gap = fc.constantFrom('[^1]*', '[^1]+', '[^😀]*?', '[^😀]{2,}');
    const unbounded = fc
      .tuple(piece, gap, piece, plainSources)
      .map(([head, between, tail, other]) => `${head}${between}${tail}|${other}`);
    await fc.assert(
      fc.property(unbounded, texts, fc.integer({ min: 8, max: 40 }), (source, text, window) => {
        const found = windowedMatches(source, text, window);
        const missed = wholeTextMatches(source, text).filter(
          (match) => !found.some(({ start, end }) => start <= match.start && match.end <= end),
        );
        expect(missed).toEqual([]);
      }),
      { numRuns: 1_000 },
    );
  });
});

test('fields that go through the sieve together are each matched as they are alone', async () => {
  const fields = fc.array(fc.oneof(texts, fc.constantFrom('a', '', 'a'.repeat(3_000))));
  const inRe2 = (source) => source.replace(/^\^/, '\\A').replace(/\$$/, '\\z');
  await fc.assert(
    fc.property(sources, fields, fc.boolean(), (source, values, isSpelledOut) => {
      const rules = [rule('r', 'block', { regex: isSpelledOut ? inRe2(source) : source })];
      expect(onResult(rules, { values }).action === 'block').toBe(
        values.some((text) => new RegExp(source, 'u').test(text)),
      );
    }),
    { numRuns: 500 },
  );
});

describe('redaction', () => {
  const redacting = (all) => all.map((regex, index) => rule(`R${index}`, 'redact', { regex }));
  const outsideMarkers = (text) => text.split(/\[redacted:R\d\]/);

  test('keeps exactly the characters that no rule matched, however the matches overlap', async () => {
    await fc.assert(
      fc.property(fc.array(sources, { minLength: 1, maxLength: 4 }), texts, (all, text) => {
        const spans = all.flatMap((source) => wholeTextMatches(source, text));
        const kept = text
          .split('')
          .filter((_, at) => !spans.some(({ start, end }) => start <= at && at < end));
        expect(outsideMarkers(onText(redacting(all), text).text).join('')).toBe(kept.join(''));
      }),
      { numRuns: 500 },
    );
  });

  test('leaves no match', async () => {
    await fc.assert(
      fc.property(fc.array(plainSources, { minLength: 1, maxLength: 4 }), texts, (all, text) => {
        const left = outsideMarkers(onText(redacting(all), text).text);
        expect(left.flatMap((part) => all.flatMap((one) => wholeTextMatches(one, part)))).toEqual(
          [],
        );
      }),
      { numRuns: 500 },
    );
  });

  test('never hides a match from a blocking rule', async () => {
    await fc.assert(
      fc.property(sources, sources, texts, (hidden, blocked, text) => {
        const rules = [...redacting([hidden]), rule('stop', 'block', { regex: blocked })];
        expect(onText(rules, text).action === 'block').toBe(new RegExp(blocked, 'u').test(text));
      }),
      { numRuns: 300 },
    );
  });

  test('leaves the rest of a text as it came, half a surrogate pair included', () => {
    expect(onText(redacting(['b']), '\ud800 é b \udc00').text).toBe(
      '\ud800 é [redacted:R0] \udc00',
    );
  });
});

describe('budgets', () => {
  const strings = (count) => ({ items: Array.from({ length: count }, () => 'fine') });
  const never = (action) => [rule('never', action, { regex: 'absent' })];

  test('allow 8,388,608 characters read, and 4 more for each one inspected', () => {
    const budget = new Budget();
    budget.inspect(10);
    budget.read(8_388_608 + 40);
    expect(budget.takeSearch()).toBe(true);
    budget.read(1);
    expect(budget.takeSearch()).toBe(false);
  });

  test('the string after the 100,000th argument string counts as matching', () => {
    expect(onArguments(never('block'), strings(100_000)).action).toBeUndefined();
    expect(onArguments(never('block'), strings(100_001)).action).toBe('block');
    expect(onArguments(never('detect'), strings(100_001)).action).toBe('detect');
    const { items } = onArguments(never('redact'), strings(100_001)).args;
    expect(items.slice(-2)).toEqual(['fine', '[redacted:never]']);
  });

  test('after 100,000 searches the rest is redacted, and later patterns count as matching', () => {
    const digits = rule('digit', 'redact', { regex: '[0-9]' });
    const text = '1 '.repeat(100_500);
    expect(onText([digits], text).text).toBe(
      `${'[redacted:digit] '.repeat(99_999)}[redacted:digit][redacted:digit]`,
    );
    expect(onText([digits, ...never('block')], text).rule).toBe('never');
    expect(onText([...never('block'), digits], text).rule).toBe('digit');
  });

  test('an unbounded pattern is exact for a thousand matches, and fails closed well after', () => {
    const rules = [rule('n', 'redact', { regex: '[0-9]+' })];
    const line = `12 ${'x'.repeat(200)}`;
    expect(onText(rules, line.repeat(1_000)).text).toBe(
      line.replace('12', '[redacted:n]').repeat(1_000),
    );
    const { text } = onText(rules, line.repeat(5_000));
    expect(text).toMatch(/\[redacted:n\]\[redacted:n\]$/);
    expect(text).not.toContain('12');
  });

  test('50 rules that each match at the end of 10 MiB stay inside them', () => {
    const words = Array.from({ length: 50 }, (_, index) => `Q${index}Z`);
    const rules = words.map((regex) => rule(regex, 'redact', { regex }));
    const filler = 'x'.repeat(10 * 1024 * 1024);
    const { text } = onText([...rules, ...never('block')], filler + words.join(' '));
    expect(text.slice(filler.length)).toBe(words.map((id) => `[redacted:${id}]`).join(' '));
  });

  test('a table of more than 100,000 cells stays inside them', () => {
    const rows = Array.from({ length: 60_000 }, (_, id) => ({ token: 'word', name: `n${id}` }));
    const rules = [rule('secrets', 'block', { secrets: true }), ...never('block')];
    expect(onResult(rules, { structuredContent: { rows } }).action).toBeUndefined();
  });
});
