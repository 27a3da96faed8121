import { mkdtempDisposable } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { settingsFor, startRegistry } from '../../sandbox/support/registry.ts';
import { doorUrl, wireClient } from '../../support/agent.ts';
import { startSluice } from '../../support/sluice.ts';
import { startEchoServer } from '../echo-server.ts';
import { echoLoad } from '../load.ts';
import { median, printTable, seededText, timeEach, withSpread } from '../scenario.ts';

const ROUNDS = 3;
const RESTARTS = 5;

/** The benchmark's echo server, on stdio. `memory` reads the peak of its parent, the runner. */
const SERVER = `
import { readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
const inputSchema = { type: 'object', properties: { text: { type: 'string' }, copies: { type: 'integer' } } };
const tools = ['echo', 'memory'].map((name) => ({ name, inputSchema, annotations: { readOnlyHint: true } }));
const peak = () => /VmHWM:\\s*(\\d+)/.exec(readFileSync('/proc/' + process.ppid + '/status', 'utf8'))[1];
const results = {
  initialize: ({ protocolVersion }) => ({ protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 'echo', version: '1' } }),
  'tools/list': () => ({ tools }),
  'tools/call': ({ name, arguments: { text, copies } }) => ({ content: [{ type: 'text', text: name === 'echo' ? text.repeat(copies ?? 1) : peak() }] }),
};
createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  if (id !== undefined) process.stdout.write(JSON.stringify({ jsonrpc: '2.0', id, result: results[method](params) }) + '\\n');
});`;

/** On bubblewrap, or on Docker when it is run under test/sandbox/support/with-engine.sh. */
export default async function sandbox() {
  const driver = process.env.SLUICE_TEST_DOCKER_HOST ? 'docker' : 'bubblewrap';
  await using stack = new AsyncDisposableStack();
  const registry = stack.adopt(await startRegistry(), (started) => started.close());
  const folder = stack.use(await mkdtempDisposable(join(tmpdir(), 'sluice-bench-')));
  const upstream = stack.use(await startEchoServer());
  const sluice = stack.use(await startSluice({ env: settingsFor(driver, registry, folder.path) }));
  const { admin } = sluice;
  await admin.addConnector(upstream, { name: 'remote', tools: ['echo'] });
  const stdio = { runner: 'npx', package: await registry.publish('echo', SERVER) };
  await admin.post('/api/connectors', { name: 'local', stdio, accept_risk: true });
  const { key } = await admin.addAgent(['connector:remote', 'connector:local']);
  const peakMegabytes = async () =>
    ((await wireClient(sluice, key).call('local__memory')).result.content[0].text * 1024) / 1e6;
  await peakMegabytes();

  const door = { url: doorUrl(sluice), key, era: 'modern' };
  const compare = async (measure, text, copies, load, figureOf) => {
    const loads = ['remote', 'local'].map((name) => echoLoad(door, `${name}__echo`, text, copies));
    const rounds = [[], []];
    for (let round = -1; round < ROUNDS; round++) {
      for (const [index, run] of loads.entries()) {
        const result = await run(load);
        if (round >= 0) rounds[index].push(figureOf(result));
      }
    }
    return {
      'Cost of a call, ms': measure,
      Remote: withSpread(rounds[0]),
      Sandbox: withSpread(rounds[1]),
      Ratio: median(rounds[1]) / median(rounds[0]),
      "Runner's peak so far, MB": await peakMegabytes(),
    };
  };
  const lone = { atOnce: 1, seconds: 0.7 };
  printTable(`Calls through /mcp on ${driver}: median (range) of ${ROUNDS} rounds`, [
    await compare(
      'Small, 32 at once',
      seededText(80),
      1,
      { atOnce: 32, seconds: 1.5 },
      ({ rate }) => 1000 / rate,
    ),
    await compare('Small, alone', seededText(80), 1, lone, ({ p50 }) => p50),
    await compare('100 KiB result', seededText(1024), 100, lone, ({ p50 }) => p50),
    await compare('1 MiB result', seededText(1024), 1024, lone, ({ p50 }) => p50),
  ]);

  const downloads = registry.requests.length;
  const times = await timeEach(RESTARTS, async () => {
    await admin.post('/api/connectors/local/sandbox/restart');
    await peakMegabytes();
  });
  printTable('From a restart to the answer of the next call', [
    { ms: withSpread(times), 'Requests to the registry': registry.requests.length - downloads },
  ]);
}
