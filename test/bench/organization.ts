// A whole organization from the seed, with servers that answer for it, for the scenarios of size.
import { fork } from 'node:child_process';
import { hash } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { Pool } from 'undici';
import { wireRequest } from '../support/agent.ts';
import { applyConfig, declared } from '../support/config.ts';
import { percentile, SEED, seededRandom, seededText } from './scenario.ts';

const AT_ONCE = 32;
const TEXT = seededText(80);
const TOOLS_EACH = 20;
const CONNECTORS_A_TEAM = 5;

export const SMALL = { connectors: 5, agents: 10 };
export const USUAL = { connectors: 50, agents: 1_000 };
export const LARGE = { connectors: 500, agents: 10_000 };

const times = (length, make) => Array.from({ length }, (_, index) => make(index));

/** No two have the same description, argument names or choices. */
function toolsOf(server, seed) {
  const random = seededRandom(seed + 7_919 * server);
  const text = (length) => seededText(length, random);
  const word = () => text(12).replaceAll(' ', '_');
  return times(TOOLS_EACH, (index) => ({
    name: `tool-${index}`,
    description: text(200),
    inputSchema: {
      type: 'object',
      properties: {
        text: { type: 'string', description: text(60) },
        [word()]: { type: 'integer', minimum: 1, description: text(40) },
        [word()]: { type: 'string', enum: times(3, word), description: text(40) },
        [word()]: { type: 'array', items: { type: 'string' }, description: text(40) },
      },
      required: ['text'],
    },
    annotations: { readOnlyHint: true },
  }));
}

/** Starts a server on a port of its own for each connector, all in one process. */
export async function seededOrganization({ connectors, agents }) {
  const child = fork(import.meta.filename, [String(connectors), String(SEED)]);
  const [ports] = await once(child, 'message');
  const teams = times(connectors / CONNECTORS_A_TEAM, (team) => ({
    id: `team-${team}`,
    servers: times(CONNECTORS_A_TEAM, (index) => team * CONNECTORS_A_TEAM + index),
  }));
  const callers = times(agents, (index) => ({
    name: `agent-${index}`,
    key: hash('sha256', `${SEED} ${index}`),
    team: teams[index % teams.length],
  }));
  const keys = Object.fromEntries(callers.map(({ key }, index) => [`KEY_${index}`, key]));
  const tools = times(connectors, (server) => toolsOf(server, SEED));
  const file = {
    connectors: ports.map((port, server) => ({
      id: `server-${server}`,
      url: `http://127.0.0.1:${port}/mcp`,
      tools: tools[server].map((tool) => declared(tool)),
    })),
    teams: teams.map(({ id, servers }) => ({
      id,
      allowance: servers.map((server) => `connector:server-${server}`),
    })),
    agents: callers.map(({ name, team }, index) => ({
      name,
      team: team.id,
      key: { secret: `env/KEY_${index}` },
      policy: ['*'],
    })),
  };
  return {
    label: [connectors, connectors * TOOLS_EACH, agents]
      .map((count) => count.toLocaleString('en'))
      .join(' / '),
    upstream: { url: file.connectors[0].url },
    /** The nth of a round of calls in which every agent and every tool has its turn. */
    call(n) {
      const { key, team } = callers[n % agents];
      const turn = Math.floor(n / teams.length);
      const server = team.servers[turn % CONNECTORS_A_TEAM];
      const { name, inputSchema } =
        tools[server][Math.floor(turn / CONNECTORS_A_TEAM) % TOOLS_EACH];
      const [, [count], [choice, { enum: choices }]] = Object.entries(inputSchema.properties);
      return { key, tool: `server-${server}__${name}`, args: { [count]: 3, [choice]: choices[1] } };
    },
    applyTo: (sluice, more) => applyConfig(sluice, { ...file, ...more }, keys),
    [Symbol.dispose]: () => child.kill(),
  };
}

/** As many different requests at either size, so that the load generator works as hard for both. */
export function spreadLoad(sluice, organization, stack) {
  const pool = stack.adopt(new Pool(sluice.url, { connections: AT_ONCE }), (own) => own.destroy());
  const requests = Array.from({ length: LARGE.agents }, (_, n) => {
    const { key, tool, args } = organization.call(n);
    const params = { name: tool, arguments: { text: TEXT, ...args } };
    return { path: '/mcp', method: 'POST', ...wireRequest(key, 'modern', 1, 'tools/call', params) };
  });
  let sent = 0;

  return async function load(goesOn, atOnce = AT_ONCE) {
    const times = [];
    const startedAt = performance.now();
    const caller = async () => {
      while (goesOn(times.length)) {
        const sentAt = performance.now();
        const reply = await (await pool.request(requests[sent++ % requests.length])).body.json();
        times.push(performance.now() - sentAt);
        if (reply.result?.content[0].text !== TEXT)
          throw new Error(`A wrong reply: ${JSON.stringify(reply)}`);
      }
    };
    await Promise.all(Array.from({ length: atOnce }, caller));
    const rate = times.length / ((performance.now() - startedAt) / 1000);
    return { rate, p99: percentile(times, 0.99), slowest: percentile(times, 1) };
  };
}

function resultOf({ method, params }, server, seed) {
  if (method === 'tools/call')
    return { resultType: 'complete', content: [{ type: 'text', text: params.arguments.text }] };
  if (method === 'tools/list') return { tools: toolsOf(server, seed) };
  return { supportedVersions: ['2026-07-28'], capabilities: { tools: {} } };
}

if (import.meta.main) {
  const [count, seed] = process.argv.slice(2).map(Number);
  const listening = times(count, async (index) => {
    const server = createServer({ keepAliveTimeout: 600_000 }, (request, response) => {
      let body = '';
      request.setEncoding('utf8').on('data', (text) => (body += text));
      request.on('end', () => {
        const message = JSON.parse(body);
        const result = resultOf(message, index, seed);
        response
          .setHeader('content-type', 'application/json')
          .end(JSON.stringify({ jsonrpc: '2.0', id: message.id, result }));
      });
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    return server.address().port;
  });
  process.send(await Promise.all(listening));
  process.on('disconnect', () => process.exit());
}
