import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { catalogSettings } from '../../cli/catalog.ts';
import { readSettings } from '../../cli/settings.ts';
import { connectionFormOf } from '../../core/catalog/fill.ts';
import { cardOf } from '../../core/catalog/listing.ts';
import { REASONS } from '../../core/catalog/model.ts';
import { readDockerEntry } from '../../core/catalog/sources/docker-entry.ts';
import { readRegistryRow } from '../../core/catalog/sources/registry-row.ts';
import { VENDOR_ITEMS } from '../../core/catalog/vendors.ts';
import { Problem } from '../../core/problem.ts';
import { CONTAINER, everyWay, npmPackage, remote, row } from './registry.ts';

const read = (json) => readRegistryRow(json, new URL('https://registry.example.com'));
const formOf = (url, values, fields) =>
  connectionFormOf(read(row('a', remote(url, fields))).item.recipes[0], values);

/** The sample with one of its values, at any depth, replaced by anything. */
function damaged(sample) {
  const anything = fc.oneof(fc.jsonValue(), fc.string({ unit: 'binary' }), fc.webUrl());
  if (typeof sample !== 'object' || sample === null) return anything;
  const deeper = Object.keys(sample).map((key) =>
    damaged(sample[key]).map((value) => Object.assign(structuredClone(sample), { [key]: value })),
  );
  return fc.oneof(anything, ...deeper.map((arbitrary) => ({ arbitrary, weight: 5 })));
}

test('whatever an entry holds, it is listed or left out for a reason', async () => {
  const rows = everyWay({ origin: 'https://mcp.example.com' });
  const readings = fc.oneof(
    ...rows.map((each) => damaged(each).map(read)),
    ...rows.map((each) => damaged(each.server).map(read)),
    damaged(CONTAINER).map((entry) => readDockerEntry('folders', entry)),
  );
  await fc.assert(
    fc.property(readings, ({ item, leftOut }) => {
      if (item)
        expect(cardOf(item)).toMatchObject({
          id: expect.stringMatching(/^[a-z0-9-]+$/),
          title: expect.stringMatching(/./),
        });
      else expect(REASONS).toHaveProperty(leftOut.reason);
    }),
    { numRuns: 400 },
  );
});

test("no value takes a per-account address out of its vendor's domain", async () => {
  const value = fc.string({ unit: fc.constantFrom(...'ab.-/@:#?\\%{} '.split('')) });
  await fc.assert(
    fc.property(value, value, (account, space) => {
      let url;
      try {
        ({ url } = formOf('https://{account}.example.com/{space}/mcp', { account, space }));
      } catch (error) {
        expect(error).toBeInstanceOf(Problem);
        return;
      }
      expect(url).toMatch(/^https:\/\/[\w.-]+\.example\.com\/[^/?#]+\/mcp$/);
    }),
  );
});

test.each([
  ['https://{host}/mcp', 'acme.example.com'],
  ['https://{host}/mcp', ' https://acme.example.com/ '],
  ['{host}/mcp', 'https://acme.example.com/'],
  ['{host}/mcp', 'acme.example.com'],
  ['{host}', 'https://acme.example.com/mcp'],
])('%s takes "%s" as people paste it', (template, host) => {
  expect(formOf(template, { host }).url).toBe('https://acme.example.com/mcp');
});

test('the key inside an address that is secret as a whole goes to the vault', () => {
  const address = 'https://mcp.example.com/s/0123456789abcdef0123/mcp';
  expect(
    formOf('{address}', { address }, { variables: { address: { isSecret: true } } }),
  ).toMatchObject({
    url: 'https://mcp.example.com/s/{key-1}/mcp',
    urlSecrets: { 'key-1': '0123456789abcdef0123' },
  });
});

test('a package keeps its fixed arguments, and is left out if the runner needs others', () => {
  const withArguments = (fields) => read(row('a', npmPackage('a', fields)));
  const packageArguments = [
    { type: 'positional', value: 'serve', isRequired: true },
    { type: 'named', name: '--transport', value: 'stdio' },
    { type: 'named', name: '--project', value: '{project}' },
  ];
  const { item } = withArguments({ packageArguments, runtimeArguments: [{ value: '-y' }] });
  expect(item.recipes[0].args).toEqual(['serve', '--transport', 'stdio']);
  const runtimeArguments = [{ name: '--package', value: 'other' }];
  expect(withArguments({ runtimeArguments }).leftOut.reason).toBe('required_argument');
});

test('a variable with no name, or named twice, does not cost a package its place', () => {
  const environmentVariables = [{ name: '' }, { name: 'REGION' }, { name: 'REGION' }];
  const { item } = read(row('a', npmPackage('a', { environmentVariables })));
  expect(item.recipes[0].env).toEqual([{ name: 'REGION', value: '{REGION}' }]);
});

test('a publisher can choose neither where its icon is fetched nor a link that runs', () => {
  const { item } = read(
    row('a', {
      ...npmPackage('a'),
      icons: [{ src: 'https://tracker.example.com/a.png' }],
      github: { ownerAvatarUrl: 'https://tracker.example.com/b.png' },
      repository: { url: 'javascript:alert(1)' },
    }),
  );
  expect([item.iconUrl, item.repository]).toEqual([undefined, undefined]);
});

test("an icon comes from the vendor's site, or from the publisher's GitHub account", () => {
  const { item } = read(row('a', { ...npmPackage('a'), name: 'io.github.some-org/a' }));
  expect(item.iconUrl).toBe('https://avatars.githubusercontent.com/some-org?s=96');
  const linear = VENDOR_ITEMS.find(({ title }) => title === 'Linear');
  expect(linear.iconUrl).toBe('https://linear.app/favicon.ico');
});

test("the sync's period is a setting, and Docker's catalog names its own icons", () => {
  expect(catalogSettings(readSettings({ MCP_REGISTRY_TTL_S: '60' })).syncEveryMs).toBe(60_000);
  const icon = 'https://icons.example.com/a.png';
  expect(readDockerEntry('folders', { ...CONTAINER, icon }).item.iconUrl).toBe(icon);
});

test("a source's address has a default, is off when empty, and must be a web address", () => {
  expect(readSettings({}).MCP_REGISTRY_URL.host).toBe('api.mcp.github.com');
  expect(readSettings({ MCP_REGISTRY_URL: ' ' }).MCP_REGISTRY_URL).toBeUndefined();
  expect(() => readSettings({ DOCKER_CATALOG_URL: 'catalog.yaml' })).toThrow(
    'DOCKER_CATALOG_URL must be an http or https address',
  );
});
