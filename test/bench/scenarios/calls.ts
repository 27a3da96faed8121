import { doorUrl, wireClient } from '../../support/agent.ts';
import { startSluice } from '../../support/sluice.ts';
import { startEchoServer } from '../echo-server.ts';
import { echoLoad, loadOn } from '../load.ts';
import { median, percentile, printTable, seededText, withSpread } from '../scenario.ts';

const ROUNDS = 3;

export default async function calls() {
  using upstream = await startEchoServer();
  await using sluice = await startSluice();
  await sluice.admin.addConnector(upstream, {
    name: 'plain',
    tools: ['echo', { name: 'act', approval: 'none' }],
  });
  const { key } = await sluice.admin.addAgent(['connector:plain']);
  const door = (era, bridge) => ({ url: doorUrl(sluice, bridge), key, era });

  await compareCalls({
    'Direct, no gateway': [upstream, 'echo'],
    '/mcp, 2026-07-28': [door('modern'), 'plain__echo'],
    '/mcp, 2025-11-25': [door('legacy'), 'plain__echo'],
    'Bridge, 2026-07-28': [door('modern', 'plain'), 'echo'],
    'Bridge, 2025-11-25': [door('legacy', 'plain'), 'echo'],
    '/mcp, action without approval': [door('modern'), 'plain__act'],
  });
  await compareLists(sluice, upstream);
  await timeApprovals(sluice, upstream);
}

async function compareCalls(ways) {
  const measured = Object.entries(ways).map(([through, [door, tool]]) => ({
    through,
    small: echoLoad(door, tool, seededText(80)),
    large: echoLoad(door, tool, seededText(1024), 1024),
    rounds: [],
  }));
  for (const { small } of measured) await small({ atOnce: 32, seconds: 1.5 });
  // Interleaved, so that a slow moment of the machine falls on every way alike.
  for (let round = 0; round < ROUNDS; round++) {
    for (const { small, large, rounds } of measured) {
      rounds.push({
        lone: await small({ atOnce: 1, seconds: 0.7 }),
        busy: await small({ atOnce: 32, seconds: 2 }),
        large: await large({ atOnce: 1, seconds: 0.5 }),
      });
    }
  }
  printTable(
    `Calls with a key, validation and a durable record: median (range) of ${ROUNDS} rounds`,
    measured.map(({ through, rounds }) => ({
      Through: through,
      'Lone call p50, ms': withSpread(rounds.map(({ lone }) => lone.p50)),
      'Calls/s, 32 at once': withSpread(rounds.map(({ busy }) => busy.rate)),
      'p99, 32 at once, ms': withSpread(rounds.map(({ busy }) => busy.p99)),
      '1 MiB result, ms': withSpread(rounds.map(({ large }) => large.p50)),
    })),
  );
}

async function compareLists(sluice, upstream) {
  const rows = [];
  for (const count of [200, 2_000]) {
    const direct = { url: `${upstream.url}?tools=${count}` };
    const startedAt = performance.now();
    const { name } = await sluice.admin.addConnector(direct);
    const addMs = performance.now() - startedAt;
    const { key } = await sluice.admin.addAgent([`connector:${name}`]);
    const list = async (door) =>
      (
        await loadOn(
          door,
          'tools/list',
          {},
          ({ tools }) => tools.length >= count,
        )({ atOnce: 1, seconds: 1 })
      ).p50;
    rows.push({
      Tools: count,
      'Add the connector, ms': addMs,
      'tools/list direct, ms': await list(direct),
      'tools/list on /mcp, ms': await list({ url: doorUrl(sluice), key }),
    });
  }
  printTable('Discovery and listing', rows);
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
