// mcp-hub, the fastest other gateway to HTTP servers that runs here. It checks no key and keeps no
// record. It fetches from the internet at start and listens on every address, so it runs only where
// there is no network but loopback.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempDisposable, writeFile } from 'node:fs/promises';
import { networkInterfaces, tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { createParser } from 'eventsource-parser';
import { Pool, request } from 'undici';
import { hasNamespaces, withoutNetwork } from '../clients/support/home.ts';
import { npmPackage } from '../clients/support/packages.ts';
import { freePort } from '../support/ports.ts';
import { posting, replyTo } from './load.ts';
import { SEED } from './scenario.ts';

const headers = { 'content-type': 'application/json' };

export const installPeer = () => join(npmPackage('mcp-hub'), 'mcp-hub');

export function hasOnlyLoopback() {
  return Object.values(networkInterfaces()).every((each) => each.every(({ internal }) => internal));
}

/** @returns whether this machine could run the scenario in a network namespace of its own */
export async function rerunWithOnlyLoopback(scenario) {
  if (!hasNamespaces) {
    console.log('\nmcp-hub is left out, as there is no network namespace to run it in.');
    return false;
  }
  const main = [process.execPath, join(import.meta.dirname, 'main.ts'), scenario];
  const [program, ...args] = withoutNetwork(main);
  const env = { ...process.env, SLUICE_BENCH_SEED: String(SEED) };
  const [code] = await once(spawn(program, args, { env, stdio: 'inherit' }), 'close');
  if (code !== 0) throw new Error(`The scenario ${scenario} failed`);
  return true;
}

/** Starts it in front of one server, which it calls `plain`. Nothing, where it could reach out. */
export async function startPeer(upstreamUrl) {
  if (!hasOnlyLoopback()) return undefined;
  const home = await mkdtempDisposable(join(tmpdir(), 'sluice-peer-'));
  const config = join(home.path, 'servers.json');
  await writeFile(config, JSON.stringify({ mcpServers: { plain: { url: upstreamUrl } } }));
  const port = await freePort();
  const child = spawn(process.execPath, [installPeer(), `--port=${port}`, `--config=${config}`], {
    env: { HOME: home.path },
    stdio: 'ignore',
  });
  const origin = `http://127.0.0.1:${port}`;
  for (let tries = 0; !(await isConnected(origin)); tries++) {
    if (tries === 300) throw new Error('mcp-hub did not connect to its server');
    await sleep(200);
  }

  return {
    pid: child.pid,
    mcp: { connect: (method, params) => (callers) => overEvents(origin, method, params, callers) },
    rest: {
      connect(_method, { name, arguments: args }) {
        const body = JSON.stringify({ server_name: 'plain', tool: name, arguments: args });
        return posting(`${origin}/api/servers/tools`, { headers, body });
      },
    },
    async [Symbol.asyncDispose]() {
      child.kill('SIGKILL');
      await once(child, 'close');
      await home.remove();
    },
  };
}

async function isConnected(origin) {
  const health = await fetch(`${origin}/api/health`).then(
    (response) => response.json(),
    () => undefined,
  );
  return health?.state === 'ready' && health.servers[0]?.status === 'connected';
}

/** Its MCP door is HTTP+SSE: a POST is only accepted, and the answer comes on one shared stream. */
async function overEvents(origin, method, params, connections) {
  const waiting = new Map();
  const endpoint = Promise.withResolvers();
  const events = createParser({
    onEvent({ event, data }) {
      if (event === 'endpoint') return endpoint.resolve(data);
      const message = JSON.parse(data);
      waiting.get(message.id)?.(message);
      waiting.delete(message.id);
    },
  });
  const { body: stream } = await request(`${origin}/mcp`);
  stream.setEncoding('utf8');
  stream.on('data', (text) => events.feed(String(text))).on('error', () => {});

  const path = await endpoint.promise;
  const pool = new Pool(origin, { connections });
  let lastId = 0;
  async function ask(asked, about) {
    const id = ++lastId;
    const answer = new Promise((resolve) => waiting.set(id, resolve));
    const body = JSON.stringify({ jsonrpc: '2.0', id, method: asked, params: about });
    await replyTo(pool, { path, method: 'POST', headers, body });
    return answer;
  }
  await ask('initialize', {
    protocolVersion: '2024-11-05',
    capabilities: {},
    clientInfo: { name: 'bench', version: '1' },
  });
  return {
    ask: () => ask(method, params),
    close() {
      stream.destroy();
      return pool.close();
    },
  };
}
