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
