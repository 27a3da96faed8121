import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { argumentsIn, fieldsOf, textsFor } from '../../console/src/lib/try/argument-fields.ts';

const fields = fieldsOf({
  properties: {
    note: { anyOf: [{ type: 'string' }, { type: 'null' }], default: null },
    size: { $ref: '#/$defs/Size' },
    loop: { $ref: '#/properties/loop' },
    urgent: { type: ['boolean', 'null'] },
    tags: { type: 'array' },
    id: { type: 'integer' },
  },
  required: ['id'],
  $defs: { Size: { enum: ['S', 2] } },
});

test('a form looks through references and optional types, and starts with what is required', () => {
  expect(fields.map(({ name, kind }) => `${name} ${kind}`)).toEqual([
    'id number',
    'note text',
    'size choice',
    'loop json',
    'urgent choice',
    'tags json',
  ]);
  const hinted = fields.filter(({ placeholder }) => placeholder);
  expect(hinted.map(({ name }) => name)).toEqual(['loop', 'tags']);
  expect(textsFor(fields, { id: JSON.rawJSON('9007199254740993'), size: 2 })).toEqual([
    '9007199254740993',
    '',
    '2',
    '',
    '',
    '',
  ]);
});

test('a form holds arguments exactly, or declines them', async () => {
  const names = fc.constantFrom(...fields.map(({ name }) => name), 'other');
  const values = fc.oneof(fc.jsonValue({ maxDepth: 1 }), fc.constantFrom('', ' ', 'S', 2, true));
  await fc.assert(
    fc.property(fc.dictionary(names, values, { maxKeys: 2 }), (generated) => {
      const args = JSON.parse(JSON.stringify(generated));
      const texts = textsFor(fields, args);
      if (texts) expect(JSON.parse(JSON.stringify(argumentsIn(fields, texts)))).toEqual(args);
    }),
  );
});
