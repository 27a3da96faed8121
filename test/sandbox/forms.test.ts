import { once } from 'node:events';
import { createServer } from 'node:http';
import * as fc from 'fast-check';
import { request } from 'undici';
import { expect, onTestFinished, test } from 'vitest';
import { readSettings } from '../../cli/settings.ts';
import { containerFormOf } from '../../core/catalog/container.ts';
import { readDockerEntry } from '../../core/catalog/sources/docker-entry.ts';
import { readLocalEdit } from '../../core/connectors/local-edit.ts';
import { readLocalPackageForm } from '../../core/connectors/local.ts';
import { pauseAfter } from '../../core/sandbox/host.ts';
import { Journal } from '../../core/sandbox/journal.ts';
import { openLink } from '../../core/sandbox/link.ts';
import { planOf } from '../../core/sandbox/plan.ts';
import { ALIVE_PATH } from '../../runner/protocol.ts';
import { Rest } from '../../runner/rest.ts';

const image = `example/server@sha256:${'a'.repeat(64)}`;
const formOf = (fields) => ({
  runner: 'npx',
  package: 'a@1.0.0',
  args: [],
  env: [],
  egress: [],
  ...fields,
});

test('a server gets its arguments and variables as they were typed, also after an edit', async () => {
  const text = fc.oneof(
    fc.string({ minLength: 1 }),
    fc.constantFrom('{token}', '$&', 'postgres://u:pass@db/x'),
  );
  await fc.assert(
    fc.property(fc.array(text, { maxLength: 4 }), text, (words, secret) => {
      const args = [
        ...words.filter((word) => word !== '{token}'),
        `--token=${secret.replaceAll(/[{}]/g, '')}`,
      ];
      const stored = readLocalPackageForm(
        'c',
        formOf({ args, env: [{ name: 'A', value: secret, secret: true }] }),
      );
      expect(planOf(stored).program).toMatchObject({ args, env: { A: secret } });
      expect(readLocalEdit('c', stored, { idleStopSeconds: 5 })).toMatchObject({
        restarts: false,
        moves: false,
      });
      const upgraded = readLocalEdit('c', stored, { package: 'a@2.0.0', env: [{ name: 'A' }] });
      expect(planOf(upgraded).program).toMatchObject({ args, env: { A: secret } });
    }),
  );
});

test('what is kept of a server is bounded, and holds no part of a secret', () => {
  const env = [{ name: 'DATABASE_URL', value: 'postgres://user:p%40ssword@db/x', secret: true }];
  const journal = new Journal(planOf(readLocalPackageForm('c', formOf({ env }))).secrets);
  for (let index = 0; index < 1_000; index++) {
    journal.print(`${'x'.repeat(995)} \u001b[31mp@ss\u001b[0mword ${index}`);
    journal.refuse({ host: `host-${index}.example`, port: 443, reason: 'undeclared' });
    journal.refuse({ host: 'often.example', port: 443, reason: 'undeclared' });
  }
  const { output, refusals } = journal.traces;
  expect([output.length, refusals.length]).toEqual([200, 50]);
  expect(output[0]).toMatch(/x \[sec…$/);
  expect(refusals.at(-1)).toMatchObject({ host: 'often.example', count: 1_000 });
});

test('the pause before a restart doubles, up to ten minutes', () => {
  expect([1, 2, 3, 11, 5_000].map(pauseAfter)).toEqual([1_000, 2_000, 4_000, 600_000, 600_000]);
});

test("a container's templates are filled in, and left out where a value is", () => {
  const { item } = readDockerEntry('notes', {
    image,
    secrets: [{ env: 'TOKEN' }],
    config: [{ name: 'notes', properties: { url: {}, mode: {} } }],
    env: [
      { name: 'HEADERS', value: '{"Authorization": "Bearer $TOKEN"}' },
      { name: 'URL', value: '{{notes.url|safe}}' },
      { name: 'MODE', value: '{{notes.mode}}' },
    ],
    command: ['--mode', '{{notes.mode}}', '--url=$URL', '--token', '${TOKEN}', '$HOME'],
    allowHosts: ['api.example.com:443'],
  });
  const form = containerFormOf(
    item.recipes[0],
    { TOKEN: 'hush-$&-hush', 'notes.url': 'https://a.example' },
    ['b.example'],
  );
  const stored = readLocalPackageForm('c', form);
  expect(JSON.stringify(stored.stdio)).not.toContain('hush');
  expect(planOf(stored).egress).toEqual(['public:api.example.com:443', 'b.example']);
  expect(planOf(stored).program).toEqual({
    runner: 'image',
    image,
    args: ['--url=https://a.example', '--token', 'hush-$&-hush', '$HOME'],
    env: {
      TOKEN: 'hush-$&-hush',
      HEADERS: '{"Authorization": "Bearer hush-$&-hush"}',
      URL: 'https://a.example',
    },
  });
});

test('sizes are read as Docker and Kubernetes write them', () => {
  const sizeOf = (text) => readSettings({ MCP_STDIO_MEM: text }).MCP_STDIO_MEM / 2 ** 20;
  expect(['', '512m', '1.5G', '2Gi', '1 GB', '268435456'].map(sizeOf)).toEqual([
    1024, 512, 1536, 2048, 1024, 256,
  ]);
  expect(readSettings({})).toMatchObject({ MCP_STDIO_TMP: 2 ** 30, MCP_STDIO_CPUS: 1 });
  for (const text of ['512', 'lots', '-1g'])
    expect(() => sizeOf(text)).toThrow('MCP_STDIO_MEM must be a size');
});

test('a call that has taken a link is still sent after that link is replaced', async () => {
  const runner = createServer(({ url }, response) =>
    url === ALIVE_PATH ? new Rest().watch(response) : response.end('answered'),
  );
  await once(runner.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => runner.close().closeAllConnections());
  const url = `http://127.0.0.1:${runner.address().port}/mcp`;
  const link = await openLink({ url, token: 'token' }, []);
  link.close();
  await link.lost;
  const { dispatcher } = link.credential.endpoint;
  expect(await (await request(url, { dispatcher })).body.text()).toBe('answered');
});
