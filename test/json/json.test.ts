import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { canonicalJson } from '../../core/json/canonical.ts';
import { NestingError, parseJson } from '../../core/json/parse.ts';
import { parseInSlices, parsing } from '../../core/json/parse-in-slices.ts';
import { transform, withPlainNumbers } from '../../core/json/transform.ts';
import { writeInSlices, writing } from '../../core/json/write-in-slices.ts';

const number = fc.stringMatching(/^-?(0|[1-9]\d{0,24})(\.\d{1,20})?([eE][+-]?\d{1,3})?$/);
// Full of what could throw the scanner off.
const text = fc.string({
  unit: fc.constantFrom('"', '\\', '[', '{', ']', ',', ':', '1.0', '-0', 'e', '😀', '\0', '\ud800'),
});

/** JSON text as `JSON.stringify` lays it out, with numbers in every spelling. */
const { source } = fc.letrec((tie) => ({
  source: fc.oneof(
    { maxDepth: 4 },
    fc.oneof(
      number,
      fc.constantFrom('null', 'true', 'false'),
      text.map((leaf) => JSON.stringify(leaf)),
    ),
    fc.array(tie('source'), { maxLength: 4 }).map((items) => `[${items.join()}]`),
    fc
      .uniqueArray(
        fc.tuple(fc.oneof(text, fc.constantFrom('__proto__', 'rawJSON')), tie('source')),
        {
          selector: ([key]) => key,
          maxLength: 4,
        },
      )
      .map(
        (members) =>
          `{${members.map(([key, of]) => `${JSON.stringify(key)}:${String(of)}`).join()}}`,
      ),
  ),
}));

const depthOf = (value) =>
  typeof value === 'object' && value ? 1 + Math.max(0, ...Object.values(value).map(depthOf)) : 0;
const holds = (...property) => fc.assert(fc.property(...property), { numRuns: 500 });

test('what is parsed is written back byte for byte', async () => {
  await holds(source, (json) => {
    expect(JSON.stringify(parseJson(json))).toBe(json);
  });
});

test('with plain numbers it is what JSON.parse gives', async () => {
  await holds(source, (json) => {
    expect(withPlainNumbers(parseJson(json))).toEqual(JSON.parse(json));
  });
});

test('the nesting limit is exact, whatever brackets the strings hold', async () => {
  await holds(source, (inner) => {
    const json = `[${inner}]`;
    const depth = depthOf(JSON.parse(json));
    expect(() => parseJson(json, depth)).not.toThrow();
    expect(() => parseJson(json, depth - 1)).toThrow(NestingError);
    expect(() => stepsOf(parsing(json, depth, 8))).not.toThrow();
    expect(() => stepsOf(parsing(json, depth - 1, 8))).toThrow(NestingError);
  });
});

test('text that is cut off is a syntax error', async () => {
  await holds(source, fc.nat(), (inner, at) => {
    const json = `[${inner}]`;
    expect(() => parseJson(json.slice(0, at % json.length))).toThrow(SyntaxError);
  });
});

test('a key with an escape is never taken for one that was parsed before', async () => {
  const spellings = String.raw`a é \u00e9 \u0061 \" \n \\ \/ \ud800`.split(' ');
  const keys = fc.array(fc.constantFrom(...spellings), { minLength: 1, maxLength: 5 });
  let runs = 0;
  await holds(keys, (parts) => {
    const [first, spelled] = [`run ${runs++}`, parts.join('')];
    const key = JSON.parse(`"${spelled}"`);
    const lookalike = JSON.stringify(spelled.slice(0, key.length));
    const earlier = JSON.parse(`{"${first}":0,${lookalike}:0}`);
    expect(Object.keys(parseJson(`{"${first}":0,"${spelled}" :0}`))).toEqual([first, key]);
    expect(earlier).toHaveProperty([first]);
  });
});

const pieces = fc.integer({ min: 8, max: 40 });

/** Does the work in one go. */
function stepsOf(work) {
  for (let steps = 0; ; steps++) {
    const { done, value } = work.next();
    if (done) return { steps, value };
  }
}

function outcomeOf(parse) {
  try {
    return JSON.stringify(parse());
  } catch (error) {
    return error.name;
  }
}

test('in slices, a text is parsed or refused as it is in one go, wherever it is damaged', async () => {
  const insert = fc.constantFrom(
    '',
    ' ',
    '\n'.repeat(50),
    ...'",:[]{}\\1-.'.split(''),
    '"":0,',
    '\u00a0',
  );
  const edits = fc.array(fc.tuple(fc.nat(), fc.nat(1), insert), { maxLength: 2 });
  const same = (json, changes, piece) => {
    for (const [at, removed, added] of changes)
      json = json
        .split('')
        .toSpliced(at % (json.length + 1), removed, added)
        .join('');
    expect(outcomeOf(() => stepsOf(parsing(json, 512, piece)).value)).toBe(
      outcomeOf(() => parseJson(json)),
    );
  };
  await fc.assert(fc.property(source, edits, pieces, same), { numRuns: 1_500 });
});

test('in slices, a value is written as it is in one go, also inside another', async () => {
  await holds(source, pieces, (json, piece) => {
    const value = parseJson(json);
    for (const whole of [value, { gone: undefined, value, too: undefined }, [[value], value]])
      expect(Buffer.concat(stepsOf(writing(whole, piece)).value).toString()).toBe(
        JSON.stringify(whole),
      );
  });
});

test.each(
  Object.entries({
    'one string': 'é"\\😀'.repeat(200_000),
    backslashes: '\\'.repeat(1_000_000),
    rows: Array.from({ length: 30_000 }, (_, id) => ({ id, note: 'of one customer' })),
    numbers: Array.from({ length: 300_000 }, (_, index) => index % 1000),
    members: Object.fromEntries(
      Array.from({ length: 40_000 }, (_, id) => [`${id}`.padEnd(20), id]),
    ),
    nesting: Array.from({ length: 200 }).reduce((inner) => ['x'.repeat(5_000), inner], 0),
  }),
)('a megabyte of %s is read and written in many small steps', async (_, value) => {
  const json = JSON.stringify(value);
  expect(stepsOf(parsing(json, 512)).steps).toBeGreaterThan(20);
  expect(stepsOf(writing(value)).steps).toBeGreaterThan(20);
  expect(Buffer.concat(await writeInSlices(await parseInSlices(json))).toString() === json).toBe(
    true,
  );
});

test('the canonical form loses nothing, and is its own canonical form', async () => {
  await holds(source, (json) => {
    const canonical = canonicalJson(parseJson(json));
    expect(canonical).toHaveLength(json.length);
    expect(JSON.parse(canonical)).toEqual(JSON.parse(json));
    expect(canonicalJson(parseJson(canonical))).toBe(canonical);
  });
});

test('the canonical form orders keys by UTF-16 code unit', () => {
  expect(canonicalJson({ '\ufb33': 0, '😀': 0, a: 0, B: 0, 9: 0, 10: 0, gone: undefined })).toBe(
    '{"10":0,"9":0,"B":0,"a":0,"😀":0,"\ufb33":0}',
  );
});

test('a transform leaves its input alone, and shares it when nothing changes', async () => {
  await holds(source, (json) => {
    const value = parseJson(json);
    expect(transform(value, (leaf) => leaf)).toBe(value);
    transform(
      value,
      () => 0,
      (key) => `${key}!`,
    );
    expect(JSON.stringify(value)).toBe(json);
  });
});
