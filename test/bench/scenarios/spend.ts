import { applyFile, monthly } from '../../spend/scene.ts';
import { doorUrl, wireClient } from '../../support/agent.ts';
import { startSluice } from '../../support/sluice.ts';
import { startEchoServer } from '../echo-server.ts';
import { echoLoad } from '../load.ts';
import { median, printTable, seededText, timeEach, withSpread } from '../scenario.ts';

const ROUNDS = 7;
const PRICE = 7;
const ROOMY = { spend_cap: monthly(1e12) };
const LIMITED = { rate_limit: { calls: 1e9, per_seconds: 60 } };

export default async function spend() {
  using server = await startEchoServer();
  const listed = await wireClient({ url: new URL(server.url).origin }, 'none').send('tools/list');
  const upstream = { url: server.url, tools: listed.result.tools };
  await using sluice = await startSluice();
  const { admin } = sluice;
  const priced = { costPerCallMicros: PRICE };
  const act = { ...priced, approval: 'none' };
  await applyFile(sluice, [
    { id: 'plain', upstream, tools: { echo: {} } },
    { id: 'priced', upstream, tools: { echo: priced, act } },
  ]);

  async function way(call, tool, fields, capture = false) {
    const { key, team } = await admin.addAgent(['connector:plain', 'connector:priced'], fields);
    await admin.patch(`/api/teams/${team}`, { spend_cap: fields?.spend_cap });
    const door = { url: doorUrl(sluice), key };
    const small = echoLoad(door, tool, seededText(80));
    const large = echoLoad(door, tool, seededText(1024), 1024);
    return { call, capture, small, large, rounds: [] };
  }
  await compare(admin, [
    await way('Plain', 'plain__echo'),
    await way('Priced, no cap', 'priced__echo'),
    await way("Priced, under the team's and the agent's cap", 'priced__echo', ROOMY),
    await way('Priced action, under both caps', 'priced__act', ROOMY),
    await way('Under a rate limit', 'plain__echo', LIMITED),
    await way('Under both caps and a rate limit', 'priced__echo', { ...ROOMY, ...LIMITED }),
    await way('Captured', 'plain__echo', {}, true),
  ]);
  await timeListing(admin);
}

async function compare(admin, ways) {
  // Interleaved, so that a slow moment of the machine falls on every way alike. Round 0 warms up.
  for (let round = 0; round <= ROUNDS; round++) {
    for (const { capture, small, large, rounds } of ways) {
      await admin.put('/api/capture', { enabled: capture });
      const busy = await small({ atOnce: 32, seconds: 1 });
      if (round === 0) continue;
      const lone = await small({ atOnce: 1, seconds: 0.25 });
      rounds.push({ busy, lone, large: await large({ atOnce: 1, seconds: 0.2 }) });
    }
  }
  const plain = ways[0].rounds;
  printTable(
    `Spend, limits and capture on /mcp: median (range) of ${ROUNDS} rounds`,
    ways.map(({ call, rounds }) => ({
      Call: call,
      'Calls/s, 32 at once': withSpread(rounds.map(({ busy }) => busy.rate)),
      'Share of plain': withSpread(rounds.map(({ busy }, n) => busy.rate / plain[n].busy.rate)),
      'Lone call p50, ms': withSpread(rounds.map(({ lone }) => lone.p50)),
      '1 MiB result, ms': withSpread(rounds.map(({ large }) => large.p50)),
    })),
  );
}

async function timeListing(admin) {
  const { team } = await admin.addAgent([]);
  const rows = [];
  for (const count of [100, 1_000]) {
    for (let made = (await admin.get('/api/agents')).total; made < count; made++)
      await admin.post('/api/agents', { name: `listed-${made}`, team, policy: [], ...ROOMY });
    const times = await timeEach(20, async () => {
      const { total, items } = await admin.get('/api/spend/agents');
      if (total !== count || items[0].spent_micros % PRICE !== 0) throw new Error('A wrong list');
    });
    rows.push({ Agents: count, 'GET /api/spend/agents p50, ms': median(times) });
  }
  printTable('Listing spend', rows);
}
