import { applyOrganization, KEY, keyedAgent } from '../../rules/organization.ts';
import { doorUrl, wireClient } from '../../support/agent.ts';
import { startSluice } from '../../support/sluice.ts';
import { startEchoServer } from '../echo-server.ts';
import { echoLoad, loadOn, withSession } from '../load.ts';
import { hasOnlyLoopback, installPeer, rerunWithOnlyLoopback, startPeer } from '../peer.ts';
import { startRelay } from '../relay.ts';
import { median, percentile, printTable, seededText, timeEach, withSpread } from '../scenario.ts';
import { seededRules } from '../seeded-rules.ts';

const ROUNDS = 11;
/** V8 goes on compiling for this long, in either gateway. */
const WARM_UP_SECONDS = 6;
const PEER = 'mcp-hub';

const MEASURES = {
  'Lone call p50, ms': ({ lone }) => lone.p50,
  'Calls/s, 32 at once': ({ busy }) => busy.rate,
  'p99, 32 at once, ms': ({ busy }) => busy.p99,
  '1 MiB result, ms': ({ large }) => large.p50,
};

export default async function calls() {
  installPeer();
  if (!hasOnlyLoopback() && (await rerunWithOnlyLoopback('calls'))) return;

  using upstream = await startEchoServer();
  await using sluice = await startSluice();
  await declareEcho(sluice, upstream);
  await compareCalls(sluice, upstream);
  await compareLists(sluice, upstream);
  await timeApprovals(sluice, upstream);
  await timeTries(sluice);
}

async function declareEcho(sluice, upstream) {
  const { tools: found } = await sluice.admin.post('/api/connectors/test', { url: upstream.url });
  const tools = [
    { name: 'echo', classification: 'data' },
    { name: 'act', classification: 'action', approval: 'none' },
  ].map((tool) => ({ ...tool, schemaHash: found.find(({ name }) => name === tool.name).hash }));
  await applyOrganization(sluice, {
    rules: seededRules(5),
    connectors: [
      { id: 'modern', url: upstream.url, tools },
      { id: 'legacy', url: upstream.legacyUrl, tools },
    ],
    teams: [{ id: 'bench', allowance: ['connector:modern', 'connector:legacy'] }],
    agents: [keyedAgent('bench', 'bench')],
  });
}

async function compareCalls(sluice, upstream) {
  await using peer = await startPeer(upstream.legacyUrl);
  using relay = await startRelay(upstream.url);
  const door = (bridge) => ({ url: doorUrl(sluice, bridge), key: KEY });
  const ways = Object.entries({
    'Direct, no gateway': [upstream, 'echo'],
    ...(peer && {
      [`${PEER}, MCP`]: [peer.mcp, 'plain__echo'],
      [`${PEER}, REST`]: [peer.rest, 'echo'],
    }),
    'A bare relay with a record': [relay, 'echo'],
    '/mcp, 2026-07-28': [door(), 'modern__echo'],
    '/mcp, 2025-11-25': [await withSession(door()), 'legacy__echo'],
    'Bridge, 2026-07-28': [door('modern'), 'echo'],
    'Bridge, 2025-11-25': [await withSession(door('legacy')), 'echo'],
    '/mcp, action without approval': [door(), 'modern__act'],
  }).map(([through, [to, tool]]) => ({
    through,
    small: echoLoad(to, tool, seededText(80)),
    large: echoLoad(to, tool, seededText(1024), 1024),
    rounds: [],
  }));
  for (const { small } of ways) await small({ atOnce: 32, seconds: WARM_UP_SECONDS });
  // Interleaved, so that a slow moment of the machine falls on every way alike.
  for (let round = 0; round < ROUNDS; round++) {
    for (const way of ways) {
      const lone = await way.small({ atOnce: 1, seconds: 0.25 });
      way.rounds.push({ lone, busy: await way.small({ atOnce: 32, seconds: 1 }) });
    }
  }
  for (let round = 0; round < ROUNDS; round++)
    for (const way of ways) way.rounds[round].large = await way.large({ atOnce: 1, seconds: 0.25 });

  const table = (rows, cell) =>
    rows.map(({ through, rounds }) => ({
      Through: through,
      ...Object.fromEntries(
        Object.entries(MEASURES).map(([name, read]) => [name, cell(rounds.map(read), name)]),
      ),
    }));
  printTable(
    `Calls with a key, validation, five rules and a durable record: median (range) of ${ROUNDS} rounds`,
    table(ways, withSpread),
  );
  if (!peer) return;
  printTable(
    `As a ratio to the better door of ${PEER} in each measure, round by round`,
    table(ways.slice(3), (values, name) => {
      const [lower, higher] = ways
        .slice(1, 3)
        .map(({ rounds }) => rounds.map(MEASURES[name]))
        .toSorted((a, b) => median(a) - median(b));
      const theirs = name.includes('/s') ? higher : lower;
      return withSpread(values.map((value, round) => value / theirs[round]));
    }),
  );
}

async function compareLists(sluice, upstream) {
  const rows = [];
  for (const count of [200, 2_000]) {
    const direct = { url: `${upstream.url}?tools=${count}` };
    await using peer = await startPeer(`${upstream.legacyUrl}?tools=${count}`);
    const startedAt = performance.now();
    const { name } = await sluice.admin.addConnector(direct);
    const row = { Tools: count, 'Add the connector, ms': performance.now() - startedAt };
    const { key } = await sluice.admin.addAgent([`connector:${name}`]);
    const doors = Object.entries({
      'List direct, ms': direct,
      ...(peer && { [`List on ${PEER}, ms`]: peer.mcp }),
      'List on /mcp, ms': { url: doorUrl(sluice), key },
    }).map(([column, door]) => ({
      column,
      list: loadOn(door, 'tools/list', {}, ({ tools }) => tools.length >= count),
      times: [],
    }));
    for (let round = 0; round < ROUNDS; round++)
      for (const { list, times } of doors)
        times.push((await list({ atOnce: 1, seconds: 0.3 })).p50);
    for (const { column, times } of doors) row[column] = withSpread(times);
    rows.push(row);
  }
  printTable('Discovery and tools/list', rows);
}

async function timeApprovals(sluice, upstream) {
  await sluice.admin.addConnector(upstream, { name: 'guarded' });
  const asking = await sluice.admin.addAgent(['connector:guarded'], { approval_wait_s: 30 });
  const agent = wireClient(sluice, asking.key);
  const times = [];
  for (let index = 0; index < 20; index++) {
    const text = `${index} ${seededText(80)}`;
    const held = agent.call('guarded__act', { text });
    let waiting;
    while (!waiting) {
      await new Promise((resolve) => setTimeout(resolve, 300));
      [waiting] = (await sluice.admin.get('/api/approvals?status=pending')).items;
    }
    const startedAt = performance.now();
    await sluice.admin.decide(waiting.id, 'approve');
    if ((await held).result.content[0].text !== text) throw new Error('A wrong result');
    times.push(performance.now() - startedAt);
  }
  printTable("From Approve to the waiting agent's result", [
    { Approvals: times.length, 'p50, ms': median(times), 'p95, ms': percentile(times, 0.95) },
  ]);
}

async function timeTries({ admin }) {
  const rows = [];
  for (const copies of [1, 1024]) {
    const text = seededText(1024);
    const tried = { connector: 'modern', tool: 'echo', arguments: { text, copies } };
    const times = await timeEach(30, async () => {
      const { result } = await admin.post('/api/agents/bench/tries', tried);
      if (result.content[0].text !== text.repeat(copies)) throw new Error('A wrong result');
    });
    rows.push({
      'Result, KiB': copies,
      'p50, ms': median(times),
      'p95, ms': percentile(times, 0.95),
    });
  }
  printTable('A try through the admin API, with its trail', rows);
}
