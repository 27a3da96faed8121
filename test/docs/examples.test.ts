// The manual's commands and YAML, as they are written, against a real Sluice. Only addresses change.
import { execFile } from 'node:child_process';
import { mkdtempDisposableSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { parse } from 'yaml';
import { sharedSettings, startSluice } from '../support/sluice.ts';
import { readTool, startUpstream } from '../support/upstream.ts';
import { blocksIn, pathOf } from './manual.ts';

/** What cannot run on loopback alone, by where it is tested, if it can be. */
const NOT_RUN = Object.values({
  'test/setup and test/deploy': /^(npm|sluice demo|deploy\/write-env|docker|kubectl|helm|git) ?/,
  'test/clients': /^claude /,
  'test/sandbox, as it installs a package': /"runner": "uvx"/,
  "test/catalog, on a stand-in for the vendor's server": /official-linear/,
});

/** Later pages use what earlier ones make. A restore comes last, as it needs Sluice stopped. */
const FIRST_PAGES = ['connectors', 'access', 'people'].map((name) => `docs/${name}.md`);
const rank = ({ page, text }) =>
  text.startsWith('sluice restore') ? 9 : FIRST_PAGES.indexOf(page) + 1 || 5;

const commands = blocksIn('sh')
  .flatMap(({ page, text }) =>
    text
      .trim()
      .split(/\n+(?=[A-Za-z])/)
      .map((command) => ({ page, text: command, title: command.split('\n')[0] })),
  )
  .filter(({ text }) => !NOT_RUN.some((pattern) => pattern.test(text)) && !/^\w+=/.test(text))
  .toSorted((a, b) => rank(a) - rank(b));
const files = blocksIn('yaml').filter(({ text }) => !text.startsWith('scrape_configs'));

const folder = mkdtempDisposableSync(join(tmpdir(), 'sluice-docs-'));
let sluice, upstream, variables;

function onLoopback(text) {
  const local = text
    .replaceAll('http://127.0.0.1:8420', sluice.url)
    .replace(/https:\/\/([\w.]+\.example\.com|hooks\.slack\.com)/g, new URL(upstream.url).origin)
    .replaceAll('…', 'an-example-secret');
  expect(local).not.toMatch(/https?:\/\/(?!127\.0\.0\.1)/);
  return local;
}

function run(command, env) {
  const prelude = `set -euo pipefail
    sluice() { "${process.execPath}" "${pathOf('cli/main.ts')}" "$@"; }
    curl() { command curl --fail-with-body --silent --show-error "$@"; }
    envsubst() { cat; }`;
  return promisify(execFile)('bash', ['-c', `${prelude}\n${onLoopback(command)}`], {
    cwd: folder.path,
    env: { ...variables, ...env },
  });
}

const save = (name, text) => writeFileSync(join(folder.path, name), text);

beforeAll(async () => {
  upstream = await startUpstream({ tools: [readTool('lookup-customer')] });
  sluice = await startSluice();
  const { PATH, HOME } = process.env;
  const secrets = files.flatMap(({ text }) => text.match(/(?<=env\/)\w+/g) ?? []);
  variables = {
    ...Object.fromEntries(secrets.map((name) => [name, `a-secret-for-${name}`])),
    ...sluice.env,
    PATH,
    HOME,
    SLUICE_OFFLINE: '1',
    SLUICE_SANDBOX_DRIVER: 'off',
    SLUICE_PUBLIC_URL: sluice.url,
    TOKEN: sluice.env.SLUICE_ADMIN_TOKEN,
  };
  await sluice.admin.addAgent([], { name: 'researcher' });
  variables.HEAD = JSON.parse((await run('sluice audit:verify --json')).stdout).head;
  save('head', variables.HEAD);
  save('mcp.json', JSON.stringify({ mcpServers: { wiki: { url: upstream.url } } }));
  save('sluice.yaml', onLoopback(files.find(({ page }) => page === 'docs/configuration.md').text));
});

afterAll(async () => {
  await Promise.all([sluice.stop(), upstream.stop()]);
  folder.remove();
});

test('the examples are found', () => {
  expect(commands.length).toBeGreaterThan(25);
  expect(files.length).toBeGreaterThan(5);
});

test.each(files)('the YAML in $page is a valid file', async ({ text }) => {
  save('example.yaml', onLoopback(text));
  const { stdout, stderr } = await run('sluice config:check example.yaml');
  expect(stdout + stderr).not.toMatch(/error:/);
});

test('the other YAML and all JSON can be read', () => {
  for (const { text } of blocksIn('yaml')) expect(parse(text)).toBeTypeOf('object');
  for (const { text } of blocksIn('json')) expect(JSON.parse(text)).toBeTypeOf('object');
});

let emptyDatabase;

test.each(commands)('$page: $title', async ({ text }) => {
  if (text.startsWith('sluice restore')) emptyDatabase ??= (await sharedSettings()).MONGODB_URI;
  const ran = run(text, emptyDatabase && { MONGODB_URI: emptyDatabase });
  expect(
    await ran.then(
      () => 'ran',
      ({ stdout, stderr }) => stdout + stderr,
    ),
  ).toBe('ran');
});
