import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { readConnectionEdit, readConnectionForm } from '../../core/connectors/connection-form.ts';
import { Credentials } from '../../core/connectors/credentials.ts';

const credentials = new Credentials(undefined, undefined, { dispatcher() {} });
const read = (url, urlSecrets) =>
  readConnectionForm(
    'c',
    { url, urlSecrets, transport: 'auto', auth: 'none', headers: [] },
    'admin',
  );
const secret = fc.string({ unit: 'grapheme', minLength: 1 }).map((text) => `s3cr3t${text}x`);

test('a secret in a path or query reaches the server whole, and only the vault holds it', async () => {
  await fc.assert(
    fc.property(secret, secret, secret, (inPath, inQuery, pasted) => {
      const stored = read(`https://a.example/{p}/mcp?q={q}&api_key=${encodeURIComponent(pasted)}`, {
        p: inPath,
        q: inQuery,
      });
      expect(stored.connection.url).toBe('https://a.example/{p}/mcp?q={q}&api_key={api_key}');
      expect(JSON.stringify(stored.connection)).not.toContain('s3cr3t');

      const edited = readConnectionEdit('c', stored, { form: { transport: 'http' } });
      const { pathname, searchParams } = credentials.prepare(edited).endpoint.url;
      expect(pathname.split('/').map(decodeURIComponent)).toEqual(['', inPath, 'mcp']);
      expect(Object.fromEntries(searchParams)).toEqual({ q: inQuery, api_key: pasted });
    }),
  );
});

test('it does not follow to another address', () => {
  const stored = read('https://a.example/{p}', { p: 'value' });
  const form = { url: 'https://b.example/{p}' };
  expect(() => readConnectionEdit('c', stored, { form })).toThrow(/must be entered/);
});

test.each([
  ['https://{tenant}.example/mcp', { tenant: 'a' }, /host/],
  ['https://a.example/{key}', {}, /key in the url must be entered/],
  ['https://a.example/mcp', { key: 'a' }, /not in the url/],
])('%s with %j is refused', (url, values, message) => {
  expect(() => read(url, values)).toThrow(message);
});
