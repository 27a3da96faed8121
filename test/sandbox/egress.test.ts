import dns from 'node:dns/promises';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { syncBuiltinESMExports } from 'node:module';
import { text } from 'node:stream/consumers';
import * as fc from 'fast-check';
import { beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { containerFormOf } from '../../core/catalog/container.ts';
import { readLocalPackageForm } from '../../core/connectors/local.ts';
import { parseNetwork } from '../../core/outbound/address.ts';
import { Outbound, RefusedAddressError } from '../../core/outbound/outbound.ts';
import { EgressProxy } from '../../core/sandbox/egress/proxy.ts';
import { RegistryHosts } from '../../core/sandbox/egress/registry.ts';
import {
  allowList,
  borrowedAddresses,
  hostAliases,
  normalHost,
} from '../../core/sandbox/egress/routes.ts';

// As behind a proxy, where outside names do not resolve.
beforeAll(() => {
  const lookup = vi.spyOn(dns, 'lookup').mockImplementation(async (host) => {
    if (['127.0.0.1', 'localhost', 'rebound.example'].includes(host))
      return [{ address: '127.0.0.1', family: 4 }];
    throw new Error('ENOTFOUND');
  });
  syncBuiltinESMExports();
  return () => (lookup.mockRestore(), syncBuiltinESMExports());
});

async function listen(handler) {
  const server = createServer(handler);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { server, url: `http://127.0.0.1:${server.address().port}`, port: server.address().port };
}

test.for([
  ['api.example', 'api.example', 443, true],
  ['api.example', 'API.Example.', 80, true],
  ['api.example', 'api.example', 22, false],
  ['api.example', 'a.api.example', 443, false],
  ['db.example:5432', 'db.example', 5432, true],
  ['db.example:5432', 'db.example', 443, false],
  ['*.example', 'a.b.example', 443, true],
  ['*.corp.example', 'corp.example', 443, false],
  ['*.corp.example:8443', 'a.corp.example', 8443, true],
  ['127.0.0.1:9000', '0x7f.1', 9000, true],
  ['[::1]:9000', '[0:0::1]', 9000, true],
  ['public:*.corp.example:8443', 'a.corp.example', 8443, true],
  ['public:api.example', 'api.example', 22, false],
  ['public:5432', 'public', 5432, true],
])('%s, asked for %s port %i, allows: %s', ([declared, host, port, allowed]) => {
  expect(allowList([declared])({ host: normalHost(host), port }) !== undefined).toBe(allowed);
});

test('no text around a declared name passes for it', async () => {
  const allows = allowList(['api.example', '*.corp.example']);
  const piece = fc.constantFrom(
    ...'api.example corp.example evil . @ / # : %2e \\ - \0'.split(' '),
  );
  await fc.assert(
    fc.property(fc.array(piece, { maxLength: 5 }), (pieces) => {
      const host = normalHost(pieces.join(''));
      if (host && allows({ host, port: 443 }))
        expect(pieces.join('')).toMatch(/^(api\.example|[a-z.-]+\.corp\.example)\.?$/);
    }),
    { numRuns: 2000 },
  );
});

test('an undeclared host is never dialled, and a forbidden address is reported as such', async () => {
  const dial = vi.fn(() => Promise.reject(new RefusedAddressError()));
  const refusals = [];
  const proxy = new EgressProxy({
    egress: ['api.example'],
    outbound: { dial },
    refused: (refusal) => refusals.push(refusal),
  });
  expect(await proxy.dial({ host: 'other.example', port: 443 })).toBe(403);
  expect(dial).not.toHaveBeenCalled();
  expect(await proxy.dial({ host: 'api.example', port: 443 })).toBe(403);
  expect(refusals.map(({ reason }) => reason)).toEqual(['undeclared', 'forbidden_address']);
});

test('a sandbox borrows no link-local or loopback address', () => {
  const declared = ['169.254.0.9:80', '127.0.0.1:80', 'db.example:5432', '192.0.2.7:5432'];
  expect(borrowedAddresses(declared)).toEqual(['192.0.2.7']);
});

test("a Python index's file hosts count as the registry, through a redirect", async () => {
  const outbound = new Outbound([]);
  onTestFinished(() => outbound.close());
  const mirror = await listen((request, response) =>
    response.end(
      request.url === '/my-server/' ? '<a href="https://files.example/a.whl">a</a>' : '',
    ),
  );
  const index = await listen((request, response) =>
    response.writeHead(302, { location: mirror.url + request.url }).end(),
  );
  const hosts = new RegistryHosts({ runner: 'uvx', name: 'My_Server' }, outbound);
  hosts.setRegistry(index.url);
  hosts.setRegistry('https://later.example');

  expect(await hosts.includes({ host: '127.0.0.1', port: mirror.port })).toBe(true);
  expect(await hosts.includes({ host: 'files.example', port: 443 })).toBe(true);
  expect(await hosts.includes({ host: 'files.example', port: 22 })).toBe(false);
  expect(await hosts.includes({ host: 'later.example', port: 443 })).toBe(false);
});

test("nothing that an npm package's publisher writes counts as a file host", async () => {
  const outbound = new Outbound([]);
  onTestFinished(() => outbound.close());
  const forged = { dist: { tarball: 'https://forged.example/a.tgz' } };
  const own = ['engines', 'funding', 'directories', 'bin'].map((field) => [field, forged]);
  const version = { ...Object.fromEntries(own), dist: { tarball: 'https://files.example/a.tgz' } };
  const page = { ...forged, readme: '<a href="https://forged.example">', versions: { 1: version } };
  const registry = await listen((_, response) => response.end(JSON.stringify(page)));
  const hosts = new RegistryHosts({ runner: 'npx', name: 'server' }, outbound);
  hosts.setRegistry(registry.url);

  expect(await hosts.includes({ host: 'files.example', port: 443 })).toBe(true);
  expect(await hosts.includes({ host: 'forged.example', port: 443 })).toBe(false);
});

test('no name but localhost leads to this machine', async () => {
  const { port } = await listen(() => {});
  vi.stubEnv('no_proxy', '*').stubEnv('npm_config_no_proxy', '*');
  onTestFinished(() => void vi.unstubAllEnvs());
  const outbound = new Outbound([]);
  await expect(outbound.dial('rebound.example', port, 'admin')).rejects.toThrow(
    RefusedAddressError,
  );
  (await outbound.dial('localhost', port, 'admin')).destroy();
});

test("a catalog entry's host must be public, unless an admin allows it too", async () => {
  const { port } = await listen(() => {});
  // The one name that may stand for loopback, which is as little public as a private address.
  const host = `localhost:${port}`;
  const image = `mcp/server@sha256:${'0'.repeat(64)}`;
  const recipe = { image, fields: [], env: [], command: [], hosts: [host, 'api.example'] };
  async function dial(typed, trustedNetworks = []) {
    const { egress } = readLocalPackageForm('server', containerFormOf(recipe, {}, typed)).stdio;
    expect(hostAliases(egress).map((alias) => alias.host)).toContain('api.example');
    let refusal;
    const outbound = new Outbound(trustedNetworks);
    const proxy = new EgressProxy({ egress, outbound, refused: (at) => (refusal = at) });
    const dialled = await proxy.dial({ host: 'localhost', port });
    return refusal?.reason ?? (dialled.destroy() && 'connected');
  }
  expect(await dial([])).toBe('forbidden_address');
  expect(await dial([host])).toBe('connected');
  expect(await dial([], [parseNetwork('127.0.0.0/8')])).toBe('connected');
});

test("a dial goes through the operator's proxy", async () => {
  const { server, port } = await listen(() => {});
  server.on('connect', ({ url, headers }, socket) =>
    socket.end(`HTTP/1.1 200 OK\r\n\r\n${url} ${headers['proxy-authorization']}`),
  );
  vi.stubEnv('https_proxy', `http://me:p%40ss@127.0.0.1:${port}`).stubEnv('no_proxy', 'none');
  onTestFinished(() => void vi.unstubAllEnvs());
  const socket = await new Outbound([]).dial('db.example', 5432, 'admin');
  expect(await text(socket)).toBe(`db.example:5432 Basic ${btoa('me:p@ss')}`);
});
