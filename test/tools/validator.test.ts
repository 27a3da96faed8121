import { Ajv2020 } from 'ajv/dist/2020.js';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseJson } from '../../core/json/parse.ts';
import { compileValidator } from '../../core/tools/validator.ts';

const DRAFT_4 = 'http://json-schema.org/draft-04/schema#';
const DRAFT_7 = 'http://json-schema.org/draft-07/schema#';
const tree = { type: 'array', items: { $ref: '#/properties/a' } };

test.each([
  ['a draft-07 tuple', { items: [{ type: 'string' }] }, '["a"]', '[1]', DRAFT_7],
  ['such a tuple with no dialect named', { items: [{ type: 'string' }] }, '["a"]', '[1]'],
  ['a 2020-12 tuple', { prefixItems: [{ type: 'string' }] }, '["a"]', '[1]'],
  ['draft-04', { type: 'string' }, '"a"', '1', DRAFT_4],
  ['recursion', tree, '[[[]],[]]', '[[1]]'],
  ['a 64-bit integer', { type: 'integer' }, '9223372036854775807', '1.5'],
  ['an integer written as 1.0', { enum: [1] }, '1.0', '2'],
  ['distinct 64-bit ids', { uniqueItems: true }, '[9007199254740992,9007199254740993]', '[{},{}]'],
  ['cents', { multipleOf: 0.01 }, '19.99', '19.995'],
  ['look-around', { type: 'string', pattern: '^(?!x)' }, '"a"', '1'],
  ['a Unicode class', { pattern: '^\\p{L}+$' }, '"größe"', '"1"'],
  ['an unknown format', { type: 'string', format: 'postcode' }, '"a"', '1'],
  ["a name of Object's", { required: ['toString'] }, '{"toString":1}', '{}'],
])('%s accepts what fits and refuses what does not', (_, a, good, bad, $schema) => {
  const validate = compileValidator({ $schema, type: 'object', properties: { a } });
  expect(validate(parseJson(`{"a":${good}}`))).toBeUndefined();
  expect(validate(parseJson(`{"a":${bad}}`))).toContain('arguments.a');
});

test('validation fills in no default and converts no type', () => {
  const args = { b: '1' };
  compileValidator({ properties: { a: { default: 1 }, b: { type: 'number' } } })(args);
  expect(args).toEqual({ b: '1' });
});

test('large arguments pass a schema with references', () => {
  const validate = compileValidator({ properties: { a: tree } });
  expect(validate({ a: Array.from({ length: 500_000 }, () => []) })).toBeUndefined();
});

test('a part that cannot be compiled, or asks for a promise, leaves the others checked', () => {
  const properties = { a: { type: 'text' }, b: { $async: true, type: 'string' } };
  const validate = compileValidator({ properties });
  expect(validate({ a: 1, b: 'b' })).toBeUndefined();
  expect(validate({ a: 1, b: 1 })).toBe('arguments.b must be string');
});

test('a schema that is checked in shared parts decides as it does whole', () => {
  const name = fc.constantFrom('a', 'b', 'title', 'default');
  const part = fc.constantFrom(true, false, { type: 'string', title: 'A' }, { enum: [1, 'x'] });
  const properties = fc.dictionary(name, part, { noNullPrototype: true });
  const keywords = {
    properties,
    required: fc.uniqueArray(name),
    additionalProperties: part,
    unevaluatedProperties: part,
    patternProperties: part.map((schema) => ({ '^[ad]': schema })),
    anyOf: fc.array(fc.record({ properties }), { minLength: 1, maxLength: 2 }),
  };
  const schemas = fc.record(keywords, { requiredKeys: ['properties'], noNullPrototype: true });
  const args = fc.dictionary(name, fc.constantFrom(1, 2, 'x', 'y'), { noNullPrototype: true });
  const ajv = new Ajv2020({ strict: false, validateSchema: false });
  return fc.assert(
    fc.property(schemas, fc.array(args, { minLength: 10 }), (schema, samples) => {
      const [whole, inParts] = [ajv.compile(schema), compileValidator(schema)];
      return samples.every((sample) => whole(sample) === (inParts(sample) === undefined));
    }),
  );
});

test('schemas that differ only in a number that no double holds share no part', () => {
  const [huge, nothing] = ['1e999', 'null'].map((value) =>
    compileValidator(parseJson(`{"properties":{"a":{"const":${value}}}}`)),
  );
  expect(huge({ a: null })).toContain('arguments.a');
  expect(nothing({ a: null })).toBeUndefined();
});
