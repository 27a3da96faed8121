import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { previewView } from '../../api/admin/import-views.ts';
import { readConnectionForm } from '../../core/connectors/connection-form.ts';
import { readLocalPackageForm } from '../../core/connectors/local.ts';
import { formFor } from '../../core/import/forms.ts';
import { previewImport } from '../../core/import/preview.ts';
import { connectorName } from '../../core/organization/names.ts';
import { Problem } from '../../core/problem.ts';

const preview = (text) => previewView(previewImport(text), true).entries;
const fileOf = (entry) => JSON.stringify({ mcpServers: { one: entry } });
const one = (entry) => preview(fileOf(entry))[0];
const command = ([program, ...args]) => ({ command: program, args });
const URL = 'https://mcp.example.com/mcp';
const DOCS = `"docs": {"url": "${URL}"}`;

test.each([
  `\ufeff{\r\n"mcpServers": {${DOCS},}, // more\r\n}`,
  `{"servers": {${DOCS}}}`,
  `{"editor.fontSize": 1, "mcp": {"servers": {${DOCS}}}}`,
  `{"amp.mcpServers": {${DOCS}}}`,
  `{"context_servers": {${DOCS}}}`,
  `{"mcp": {${DOCS}}}`,
  `{"projects": {"/work": {"mcpServers": {${DOCS}}}}}`,
  `{"mcpServers": [{"name": "docs", "transport": {"url": "${URL}"}}]}`,
  `{"mcpServers": {"mcpServers": {${DOCS}}}}`,
  `{${DOCS}},`,
  `${DOCS},`,
  `"mcpServers": {\n...\n${DOCS}}`,
  `Add this:\n\`\`\`sh\nls\n\`\`\`\n\`\`\`json\n{${DOCS}}\n\`\`\`\nDone.`,
  `{\u00a0“docs”: {“url”: “${URL}”}}`,
])('finds the server in %j', (text) => {
  expect(preview(text)).toMatchObject([{ name: 'docs', kind: 'remote', url: URL }]);
});

test.each([
  [['npx', '-y', 'notes@1.2.3', '-y']],
  [['npx -y notes@1.2.3 -y']],
  [['npx', '-y', 'notes@1.2.3 -y']],
  [['uvx', 'notes==1.2.3 -y']],
  [['C:\\Program Files\\nodejs\\npx.cmd', '--registry', 'http://localhost', 'notes@1.2.3', '-y']],
  [['cmd.exe', '/d', '/C', 'npx -y notes@1.2.3 -y']],
  [['/bin/zsh', '-lc', 'MODE=x exec npx "notes@1.2.3" -y']],
  [['wsl', '-d', 'Ubuntu', 'env', 'A=b', 'npx', '-p', 'notes@1.2.3', 'notes-mcp', '-y']],
  [['npm', 'exec', '--yes', 'notes@1.2.3', '--', '-y']],
  [['uvx', '-p', '3.12', '--from=notes==1.2.3', 'notes-mcp', '-y']],
  [['uv', '--quiet', 'tool', 'run', 'notes@1.2.3', '-y']],
])('finds the package in %j', (words) => {
  expect(one(command(words))).toMatchObject({ package: 'notes', version: '1.2.3', args: ['-y'] });
});

test.each([
  [['npx', 'mcp-remote@latest', URL, '--header', 'Authorization:${AUTH}'], 'auto'],
  [['bunx', 'mcp-remote', '--transport=sse-only', '--header', 'Authorization: ${T}', URL], 'sse'],
  [['npx', 'supergateway', '--streamableHttp', URL, '--oauth2Bearer', '<token>'], 'http'],
  [['uvx', 'mcp-proxy', '-H', 'Authorization', 'Bearer $TOKEN', URL], 'auto'],
])('connects past the bridge in %j', (words, transport) => {
  expect(one(command(words))).toMatchObject({
    url: URL,
    transport,
    secret_headers: ['Authorization'],
  });
});

test.each([
  [command(['node', 'index.js']), 'runs node on your computer'],
  [command(['docker', 'run', '-i', 'example/notes']), 'runs a container'],
  [command(['/usr/local/bin/notes-server']), 'on your computer'],
  [command(['npx', 'tsx', 'src/index.ts']), 'script on your computer'],
  [command(['npx', './server']), 'folder or file'],
  [command(['uvx', '--from', 'git+https://example.com/a', 'a']), 'Git repository'],
  [command(['sh', '-c', 'cd x && npx a']), 'needs a shell'],
  [{ command: 'npx', args: [{}] }, 'not a list of strings'],
  [{ url: 'wss://example.com' }, 'WebSocket'],
  [{ url: '' }, 'empty'],
  [null, 'not an object'],
])('skips %j, says why, and keeps the rest', (entry, reason) => {
  expect(preview(`{"mcpServers": {"bad": ${JSON.stringify(entry)}, ${DOCS}}}`)).toMatchObject([
    { kind: 'skipped', reason: expect.stringContaining(reason) },
    { kind: 'remote' },
  ]);
});

test.each([
  '${KEY}',
  '${env:KEY}',
  '${input:key}',
  '$KEY',
  '%API_KEY%',
  '{{key}}',
  '<your key>',
  'YOUR_KEY',
  'sk-xxxx',
])('asks for %s, and shows it as written', (placeholder) => {
  expect(one(command(['npx', 'a', '--api-key', placeholder]))).toMatchObject({
    args: ['--api-key', placeholder],
    fields: [{ secret: true, required: true }],
  });
});

test.each(['transport', 'url', 'command', 'servers', 'inputs'])(
  'a server named %s is one among the others',
  (name) => {
    const entries = preview(`{"mcpServers": {"${name}": {"url": "${URL}/2"}, ${DOCS}}}`);
    expect(entries.map((entry) => entry.name)).toEqual([name, 'docs']);
  },
);

test.each([{ oauth: { clientId: 'a' } }, { auth: { CLIENT_ID: 'a' } }])(
  'says that the OAuth app in %j is not taken over',
  (app) => {
    expect(one({ url: URL, ...app }).notes).toEqual([expect.stringContaining('OAuth app')]);
  },
);

test('takes a header for a secret by its name, and no other', () => {
  const secret = ['Authorization', 'X-Access-Token', 'X-Api-Key', 'Client-Secret'];
  const headers = Object.fromEntries([...secret, 'X-Region'].map((name) => [name, 'abc']));
  expect(one({ url: URL, headers }).secret_headers).toEqual(secret);
});

test.each(['notes@1.2.3', 'notes==1.2.3'])('stores the Python package %s with ==', (spec) => {
  const form = { runner: 'uvx', package: spec, args: [], env: [], egress: [] };
  expect(readLocalPackageForm('one', form).stdio.package).toBe('notes==1.2.3');
});

test('leaves settings that only speak of secrets in sight', () => {
  const args = [
    '--max-tokens',
    '4096',
    '--auth',
    'oauth',
    '--key-file',
    '/a',
    'OpenApiSpecV3Beta2.json',
    '--no-auth',
    'docs',
    'http://localhost:80/@a',
  ];
  expect(one(command(['npx', 'a', ...args])).args).toEqual(args);
});

describe('bad input', () => {
  test.each([
    ['{\n  "mcpServers": {\n    "a": {"url" "b"}}}', 'line 3, column 17: a colon is missing'],
    [`{"mcpServers": {${DOCS}}`, 'a closing } is missing'],
    ['{"name": "x", "repository": {"url": "y"}}', 'looks for "mcpServers", "servers"'],
    ['['.repeat(100_000), 'nests deeper than 64'],
    [' '.repeat(1024 * 1024 + 1), 'larger than 1 MiB'],
  ])('is refused with its cause (%#)', (text, message) => {
    expect(() => preview(text)).toThrow(message);
  });

  test('a slip of syntax inside one entry spoils only that one', () => {
    const [bad, good] = preview(`{"mcpServers": {"a": {"command": "C:\\Users"},\n${DOCS}}}`);
    expect(bad.reason).toContain('line 1, column 34: a backslash must be written twice');
    expect(good.kind).toBe('remote');
  });

  test('any text gives a Problem, or entries with valid names of their own', () => {
    const word = fc.oneof(
      fc.string({ unit: 'binary' }),
      fc.constantFrom(
        'npx',
        'uvx',
        'cmd',
        '/c',
        'sh',
        '-c',
        '-p',
        '--',
        'mcp-remote',
        '--header',
        '${',
        URL,
      ),
    );
    const value = fc.oneof(word, fc.array(word), fc.dictionary(word, word), fc.jsonValue());
    const keys = fc.constantFrom('command', 'args', 'env', 'url', 'headers', 'type', 'transport');
    const file = fc
      .dictionary(word, fc.dictionary(keys, value))
      .map((mcpServers) => JSON.stringify({ mcpServers }));
    const damaged = fc
      .tuple(file, fc.nat(200), word)
      .map(([text, at, put]) => text.slice(0, at) + put + text.slice(at + 1));
    return fc.assert(
      fc.property(fc.oneof(file, damaged, word), (text) => {
        let names;
        try {
          names = preview(text).flatMap(({ connector }) => connector ?? []);
        } catch (error) {
          if (error instanceof Problem) return;
          throw error;
        }
        expect(new Set(names.map((name) => connectorName.parse(name))).size).toBe(names.length);
      }),
      { numRuns: 200 },
    );
  });
});

describe('a planted secret is neither shown nor stored in the clear', () => {
  const local = (...args) => command(['npx', 'notes@1.0.0', ...args]);
  const check = (entry, secret) => {
    const [read] = previewImport(fileOf(entry));
    const seen = [previewView([read], true)];
    if (read.target) {
      const form = formFor(read, {});
      const { secrets, ...stored } =
        'runner' in form
          ? readLocalPackageForm('one', form)
          : readConnectionForm('one', form, 'admin');
      expect(secrets.size).toBeGreaterThan(0);
      seen.push(stored);
    }
    expect(JSON.stringify(seen).toLowerCase()).not.toContain(secret.toLowerCase());
  };

  test.each([
    (secret) => ({ url: URL, headers: { 'X-Api-Key': secret } }),
    (secret) => ({ url: `${URL}?a=1&apiKey=${secret}&b=2` }),
    (secret) => ({ url: `https://me:${secret}@example.com` }),
    (secret) => ({ url: `ftp://me:${secret}@example.com` }),
    (secret) => ({ ...local(), env: { DB_PASS: secret } }),
    (secret) => ({ ...local(), env: { DATABASE_URL: `postgres://me:${secret}@db/a` } }),
    (secret) => ({ ...local('mcp'), command: `TOKEN=${secret} npx` }),
    (secret) => local('--password', secret),
    (secret) => local(`--api-key ${secret}`),
    (secret) => local(`--port 80 --token ${secret} --quiet`),
    (secret) => command(['npx', `notes@1.0.0 --token ${secret}`]),
    (secret) => ({ url: `${URL}?subscriptionkey=${secret}` }),
    (secret) => ({ url: `${URL}?a=1&authcode=${secret}#top` }),
    (secret) => local(`--access-token=${secret}`),
    (secret) => local('--token', `\${TOKEN:-${secret}}`),
    (secret) => local(`mysql://me:p@ss/${secret}@db:3306/a`),
    (secret) => local(`Server=db;Password=${secret};Database=a`),
    (secret) => local('--config', JSON.stringify({ a: { apiKey: secret } })),
    (secret) => local('--header', `Authorization: Bearer ${secret}`),
    (secret) => command(['npx', 'mcp-remote', URL, '--header', `X-Token:${secret}`]),
    (secret) => command(['uvx', '--from', `git+https://${secret}@example.com/a`, 'a']),
    (secret) => command(['docker', 'run', '-e', `KEY=${secret}`]),
  ])('by its name or place (%#)', (plant) => {
    return fc.assert(
      fc.property(fc.stringMatching(/^zq[a-w\d]{5,12}$/), (secret) => check(plant(secret), secret)),
      { numRuns: 20 },
    );
  });

  test.each([
    (secret) => ({ url: `https://example.com/s/${secret}/mcp` }),
    (secret) => ({ url: `${URL}?config=${secret}` }),
    (secret) => ({ url: URL, headers: { 'X-Account-Code': secret } }),
    (secret) => ({ ...local(), env: { NOTES: secret } }),
    (secret) => local('start', secret),
    (secret) => ({ command: secret }),
  ])('by its shape (%#)', (plant) => {
    const token = fc.oneof(fc.uuid(), fc.stringMatching(/^k7[A-Wa-w\d]{20,40}$/));
    return fc.assert(
      fc.property(token, (secret) => check(plant(secret), secret)),
      { numRuns: 20 },
    );
  });
});
