// A registry, Docker's catalog and the servers that they name, all on loopback.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text as readText } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { stringify } from 'yaml';
import { flipSlash } from '../../core/upstream/discover.ts';
import { startSluice } from '../support/sluice.ts';

export const PNG = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mPgz2v5DwADPgIBrKKZ2AAAAABJRU5ErkJggg==',
  'base64',
);
const DIGEST = `sha256:${'ab'.repeat(32)}`;

/** A registry's row. `github` is what GitHub's registry adds, and `standing` what any may say. */
export function row(name, { github, standing, ...fields } = {}) {
  return {
    server: {
      name: `com.example/${name}`,
      description: `About ${name}.`,
      version: '1.0.0',
      _meta: github && { 'io.modelcontextprotocol.registry/publisher-provided': { github } },
      ...fields,
    },
    _meta: { 'io.modelcontextprotocol.registry/official': { status: 'active', ...standing } },
  };
}

export const remote = (url, fields) => ({ remotes: [{ type: 'streamable-http', url, ...fields }] });

export const npmPackage = (identifier, fields) => ({
  packages: [
    { registryType: 'npm', identifier, version: '1.2.3', transport: { type: 'stdio' }, ...fields },
  ],
});

async function listen(state, handle) {
  const server = createServer(async (request, response) => {
    const url = new URL(request.url, state.origin);
    const body = await readText(request);
    state.requests.push({ url, headers: request.headers, body, at: Date.now() });
    const json = (value, status = 200) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(value));
    if (!(await state.intercept?.(url, response))) handle({ url, body, request, response, json });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return Object.assign(state, {
    origin: `http://127.0.0.1:${server.address().port}`,
    requests: [],
    [Symbol.dispose]: () => server.close().closeAllConnections(),
  });
}

/** Serves `rows` in pages, `docker` as a catalog, and a PNG at any `/icons/` path. */
export function startRegistry(fields) {
  const registry = { rows: [], docker: {}, pageSize: 100, ...fields };
  return listen(registry, ({ url, response, json }) => {
    if (url.pathname === '/catalog.yaml')
      return response.end(stringify({ version: 3, registry: registry.docker }));
    if (url.pathname.startsWith('/icons/')) return response.end(PNG);
    if (url.pathname !== '/v0.1/servers') return json({}, 404);
    const from = Number(url.searchParams.get('cursor') ?? 0);
    const to = from + registry.pageSize;
    const nextCursor = to < registry.rows.length ? String(to) : undefined;
    json({ servers: registry.rows.slice(from, to), metadata: { nextCursor } });
  });
}

const TOOLS = [
  { name: 'look_up', inputSchema: { type: 'object' }, annotations: { readOnlyHint: true } },
  { name: 'erase', inputSchema: { type: 'object' }, annotations: { destructiveHint: true } },
];

/**
 * One host with many MCP servers. A path's first part says how each authenticates: `open`, `keyed`
 * (any header whose value ends in "right-key"), `oauth`, `own-app` (OAuth with no registration).
 */
export function startServers() {
  const servers = {};
  return listen(servers, ({ url, body, request, response, json }) => {
    const { origin } = servers;
    const [, kind, document, ...rest] = url.pathname.split('/');
    if (kind === '.well-known') {
      if (!['oauth', 'own-app'].includes(rest[0])) return json({}, 404);
      const issuer = `${origin}/${rest[0]}`;
      if (document === 'oauth-protected-resource')
        return json({ resource: `${origin}/${rest.join('/')}`, authorization_servers: [issuer] });
      return json({
        issuer,
        authorization_endpoint: `${origin}/authorize`,
        token_endpoint: `${origin}/token`,
        registration_endpoint: rest[0] === 'oauth' ? `${origin}/register` : undefined,
        response_types_supported: ['code'],
        code_challenge_methods_supported: ['S256'],
      });
    }
    if (kind === 'register') return json({ ...JSON.parse(body), client_id: 'registered' }, 201);
    if (kind === 'circling' || url.pathname.endsWith('/slashed'))
      return response.writeHead(307, { location: flipSlash(url).href }).end();
    if (kind === 'moved') return response.writeHead(307, { location: '/open/target' }).end();
    if (!['open', 'keyed', 'oauth', 'own-app'].includes(kind)) return json({}, 404);
    const hasKey = Object.values(request.headers).some((value) => value.endsWith('right-key'));
    if (kind !== 'open' && !hasKey) return json({}, 401);

    const { id, method } = JSON.parse(body || '{}');
    if (id === undefined) return response.writeHead(202).end();
    const result = {
      initialize: {
        protocolVersion: '2025-11-25',
        capabilities: { tools: {} },
        serverInfo: { name: document, version: '1.0.0' },
      },
      'tools/list': { tools: TOOLS },
    }[method];
    const error = { code: -32601, message: 'Method not found' };
    json({ jsonrpc: '2.0', id, ...(result ? { result } : { error }) });
  });
}

/** Settings under which Sluice fetches, and only from loopback. */
export function onlineWith(registry) {
  return {
    SLUICE_OFFLINE: '0',
    SLUICE_TRUSTED_NETWORKS: '127.0.0.0/8',
    MCP_REGISTRY_URL: registry.origin,
    DOCKER_CATALOG_URL: `${registry.origin}/catalog.yaml`,
  };
}

export function startOnline(registry, env) {
  return startSluice({ env: { ...onlineWith(registry), ...env } });
}

/** Waits until no source is syncing or about to. @returns the sources by name */
export async function settled({ admin }, timeoutMs = 90_000) {
  for (const until = Date.now() + timeoutMs; ; await sleep(50)) {
    const { sources } = await admin.get('/api/catalog/sources');
    if (!sources.some(({ status }) => status === 'syncing' || status === 'waiting'))
      return Object.fromEntries(sources.map((source) => [source.name, source]));
    if (Date.now() > until) throw new Error(`The sync goes on: ${JSON.stringify(sources)}`);
  }
}

export async function syncNow(sluice, timeoutMs) {
  await sluice.admin.post('/api/catalog/sync');
  return settled(sluice, timeoutMs);
}

/** An entry for each way to connect. */
export function everyWay({ origin }) {
  const variables = {
    TEAM_KEY: { isRequired: true, isSecret: true, description: 'From Settings' },
  };
  const environmentVariables = [
    { name: 'PRINTER_KEY', isRequired: true, isSecret: true },
    { name: 'PRINTER_TRAY', choices: ['upper', 'lower'] },
  ];
  return [
    row('signed', remote(`${origin}/oauth/signed`)),
    row('free', remote(`${origin}/open/free`)),
    row('locked', remote(`${origin}/keyed/locked`)),
    row(
      'headed',
      remote(`${origin}/keyed/headed`, {
        headers: [{ name: 'X-Team', value: 'Key {TEAM_KEY}', variables }, { name: 'X-Region' }],
      }),
    ),
    row(
      'tenanted',
      remote(`${origin}/open/{tenant}/{pass}`, { variables: { pass: { isSecret: true } } }),
    ),
    row('printer', npmPackage('@example/printer', { environmentVariables })),
  ];
}

export const CONTAINER = {
  title: 'Folders',
  description: 'Reads folders.',
  type: 'server',
  image: `example/folders@${DIGEST}`,
  upstream: 'https://code.example.com/folders',
  secrets: [{ name: 'folders.key', env: 'FOLDERS_KEY' }],
  volumes: ['{{folders.paths|volume|into}}', '/var/run/docker.sock:/var/run/docker.sock'],
  // Only an admin may declare the last three, so the catalog leaves them out.
  allowHosts: ['api.example.com:443', 'localhost:27017', '0x7f.1:7233', '10.0.0.7'],
  config: [{ name: 'folders', properties: { paths: { type: 'array' } }, required: ['paths'] }],
  metadata: { category: 'security', githubStars: 7, license: 'MIT License', owner: 'example' },
};
