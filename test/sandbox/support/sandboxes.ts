import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe } from 'vitest';
import { chooseDriver } from '../../../cli/sandbox-driver.ts';
import { provideBwrap } from '../../../cli/sandbox-tools.ts';
import { Outbound } from '../../../core/outbound/outbound.ts';
import { startRegistry } from './registry.ts';

export const MIB = 1024 * 1024;
export const TOKEN = 'token-of-the-sandbox';
export const LIMITS = {
  memoryBytes: 512 * MIB,
  tmpBytes: 256 * MIB,
  cpus: 1,
  pids: 256,
  startTimeoutMs: 40_000,
};

/** Set by `.ci/sandboxes`, which starts an engine of the tests' own. Nothing may be skipped then. */
export const DOCKER_HOST = process.env.SLUICE_TEST_DOCKER_HOST;

const hasBubblewrap = await provideBwrap()
  .then((bwrap) => execFileSync(bwrap, ['--unshare-all', '--ro-bind', '/', '/', 'true']))
  .catch(() => false);

/** Why a driver's tests cannot run here, if they cannot. */
export const MISSING = {
  bubblewrap: hasBubblewrap || DOCKER_HOST ? undefined : 'bubblewrap does not work on this machine',
  docker: DOCKER_HOST ? undefined : '.ci/sandboxes runs it, with an engine of its own',
};

/** A `describe` that says what it skips, and why. */
export function describeUnless(missing, title, body) {
  if (missing) process.stderr.write(`Skipped "${title}": ${missing}.\n`);
  describe.skipIf(missing)(title, body);
}

export function describeDrivers(title, body) {
  for (const [choice, missing] of Object.entries(MISSING))
    describeUnless(missing, `${title} on ${choice}`, () => body(choice));
}

/** A driver, and unless told otherwise a registry, for the tests of one `describe`. */
export function useDriver(choice, { ownRegistry = true } = {}) {
  const outbound = new Outbound([]);
  const started = [];
  const scene = {
    instance: randomBytes(3).toString('hex'),
    folder: '',
    registry: undefined,
    driver: undefined,
    newDriver: (instance = scene.instance) =>
      chooseDriver({ choice, instance, folder: scene.folder, outbound }),
    /** Starts a sandbox. `seen` fills with its events, even if it fails. */
    async start(name, program, { seen = {}, driver = scene.driver, signal, ...spec } = {}) {
      Object.assign(seen, { stages: [], output: [], refused: [], toolChanges: 0 });
      const sandbox = await driver.start(
        {
          name,
          program: { runner: 'npx', args: [], env: {}, ...program },
          egress: [],
          token: TOKEN,
          temporary: false,
          ...spec,
          limits: { ...LIMITS, ...spec.limits },
        },
        {
          stage: (stage) => seen.stages.push(stage),
          output: (line) => seen.output.push(line),
          refused: (refusal) => seen.refused.push(refusal),
          toolsChanged: () => seen.toolChanges++,
        },
        signal ?? new AbortController().signal,
      );
      started.push(sandbox);
      return { ...sandbox, seen, ...(await openSession(sandbox.url)) };
    },
  };
  const registryBefore = process.env.npm_config_registry;

  beforeAll(async () => {
    // Never the machine's own engine.
    process.env.DOCKER_HOST = DOCKER_HOST ?? 'unix:///nonexistent';
    scene.folder = mkdtempSync(join(tmpdir(), 'sluice-sandboxes-'));
    scene.driver = scene.newDriver();
    if (!ownRegistry) return;
    scene.registry = await startRegistry();
    process.env.npm_config_registry = scene.registry.url;
  });
  afterAll(async () => {
    await Promise.all(started.map((sandbox) => sandbox.stop()));
    await scene.driver.removeOrphans([]);
    scene.registry?.close();
    if (registryBefore) process.env.npm_config_registry = registryBefore;
    else delete process.env.npm_config_registry;
    await outbound.close();
    rmSync(scene.folder, { recursive: true, force: true });
  });
  return scene;
}

/** A bare Streamable HTTP client, which shows exactly what the runner sends. */
export async function openSession(url) {
  const headers = { authorization: `Bearer ${TOKEN}`, 'content-type': 'application/json' };
  const post = (message, signal?) =>
    fetch(url, {
      method: 'POST',
      headers,
      signal,
      body: typeof message === 'string' ? message : JSON.stringify({ jsonrpc: '2.0', ...message }),
    });
  const greeted = await post({ id: 0, method: 'initialize', params: {} });
  headers['mcp-session-id'] = greeted.headers.get('mcp-session-id');
  const request = async (method, params = {}) => (await post({ id: 1, method, params })).json();
  const callText = async (name, args = {}) =>
    (await request('tools/call', { name, arguments: args })).result.content[0].text;
  return {
    greeting: (await greeted.json()).result,
    post,
    request,
    callText,
    /** Calls a tool of the probe server. */
    probe: async (name, args = {}) => JSON.parse(await callText(name, args)),
  };
}

export function processesWith(argument) {
  return readdirSync('/proc').filter((pid) => {
    try {
      return Number(pid) && readFileSync(`/proc/${pid}/cmdline`, 'utf8').includes(argument);
    } catch {
      return false;
    }
  });
}

/** An HTTP listener on loopback that counts its connections. */
export async function startListener(body = 'hello from the host') {
  const server = createServer((_, response) => response.end(body));
  const listener = { port: 0, connections: 0, close: () => server.close().closeAllConnections() };
  server.on('connection', () => listener.connections++);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  listener.port = server.address().port;
  return listener;
}
