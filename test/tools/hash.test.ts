import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseJson } from '../../core/json/parse.ts';
import { hashTool } from '../../core/tools/hash.ts';

// People keep hashes in their files. Each value is the SHA-256 of the text above it, written out by
// hand and hashed by another program, so none may ever be updated to suit the code.
test.each([
  [
    '{"name": "ping", "inputSchema": {"type": "object"}}',
    // {"annotations":{"destructiveHint":true,"idempotentHint":false,"openWorldHint":true,"readOnlyHint":false},"inputSchema":{"type":"object"},"name":"ping"}
    'c71c0be3ce9ce9e775327be6a951120ffdb40590c7d38d4897efef4cd2be5564',
  ],
  [
    String.raw`{
      "title": "Find it", "name": "find", "description": "Gr\u00f6ße \"in\" cm\n😀",
      "inputSchema": {"type": "object", "required": ["9", "10"], "properties": {
        "9": {"minimum": 1.0, "multipleOf": 5e-1, "maximum": 9223372036854775807},
        "10": {"enum": ["b", "a"]}}},
      "outputSchema": {"type": "object"},
      "annotations": {"readOnlyHint": true, "openWorldHint": false, "title": "Find"},
      "icons": [{"src": "find.png"}], "_meta": {"a": 1}
    }`,
    // {"annotations":{"destructiveHint":true,"idempotentHint":false,"openWorldHint":false,"readOnlyHint":true,"title":"Find"},"description":"Größe \"in\" cm\n😀","inputSchema":{"properties":{"10":{"enum":["b","a"]},"9":{"maximum":9223372036854775807,"minimum":1,"multipleOf":0.5}},"required":["10","9"],"type":"object"},"name":"find","outputSchema":{"type":"object"},"title":"Find it"}
    '5dd4ad0a83f64782337f85dcdc80eaf8d28cd9599a379f2ca6fc6916176e1177',
  ],
])('the hash is a stored format (%#)', (definition, digest) => {
  expect(hashTool(parseJson(definition))).toBe(`sha256:${digest}`);
});

const schema = fc.record({
  properties: fc.dictionary(fc.string(), fc.jsonValue({ maxDepth: 2 })),
  required: fc.array(fc.string()),
});
const tool = fc.record({
  name: fc.string(),
  title: fc.string(),
  description: fc.string(),
  inputSchema: schema,
  outputSchema: schema,
});

function reordered(value, key) {
  if (key === 'required' && Array.isArray(value)) return value.toReversed();
  if (Array.isArray(value)) return value.map((item) => reordered(item));
  if (typeof value !== 'object' || value === null) return value;
  const entries = Object.entries(value).map(([name, member]) => [name, reordered(member, name)]);
  return Object.fromEntries(entries.toReversed());
}

test('the order of keys and of required names, icons and _meta do not count', async () => {
  await fc.assert(
    fc.property(tool, fc.jsonValue(), (definition, extra) => {
      const other = { ...reordered(definition), icons: extra, _meta: extra };
      expect(hashTool(other)).toBe(hashTool(definition));
    }),
  );
});

test('a change to any covered field counts', async () => {
  const field = fc.constantFrom('name', 'title', 'description', 'inputSchema', 'outputSchema');
  await fc.assert(
    fc.property(tool, field, (definition, name) => {
      const value = definition[name];
      const changed = typeof value === 'string' ? `${value} ` : { ...value, 'x-vendor': null };
      expect(hashTool({ ...definition, [name]: changed })).not.toBe(hashTool(definition));
    }),
  );
});

test.each([
  ['readOnlyHint', false],
  ['destructiveHint', true],
  ['idempotentHint', false],
  ['openWorldHint', true],
])('%s counts by its effective value', (hint, byDefault) => {
  const hashWith = (value) => hashTool({ name: 'a', annotations: { [hint]: value } });
  expect(hashWith(byDefault)).toBe(hashTool({ name: 'a' }));
  expect(hashWith(!byDefault)).not.toBe(hashTool({ name: 'a' }));
});

test('neighbouring 64-bit bounds are different definitions', async () => {
  const hashWith = (bound) => hashTool(parseJson(`{"inputSchema":{"maximum":${bound}}}`));
  await fc.assert(
    fc.property(fc.bigInt(-(2n ** 64n), 2n ** 64n), (n) => hashWith(n) !== hashWith(n + 1n)),
  );
});
