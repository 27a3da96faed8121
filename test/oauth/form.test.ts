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

test.each([
  'ZjQ4NTk2YWItMzE3Yy00ZGE5LWE4',
  'sk-a1b2c3d4e5f6g7h8',
  '9f86d081884c7d659a2feaa0c55ad015',
])('a token pasted in the path goes to the vault: %s', (token) => {
  const url = `https://a.example/s/${token}/mcp?v=1`;
  const stored = read(url);
  expect(stored.connection.url).toBe('https://a.example/s/{token}/mcp?v=1');
  expect(credentials.prepare(stored).endpoint.url.href).toBe(url);
});

test.each([
  '/v1/mcp',
  '/servers/customer-support-tools/sse',
  '/123e4567-e89b-12d3-a456-426614174000/mcp',
])('an ordinary path stays as it is: %s', (path) =>
  expect(read(`https://a.example${path}`).connection).toMatchObject({
    url: `https://a.example${path}`,
    urlSecrets: [],
  }),
);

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
