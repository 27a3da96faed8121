import { readParams, readResult } from '../../../core/rules/fields.ts';
import { inspect } from '../../../core/rules/inspect.ts';
import { levelsOf } from '../../../core/rules/rulebook.ts';
import { applyOrganization, KEY, keyedAgent } from '../../rules/organization.ts';
import { doorUrl } from '../../support/agent.ts';
import { startSluice } from '../../support/sluice.ts';
import { startEchoServer } from '../echo-server.ts';
import { echoLoad } from '../load.ts';
import { median, printTable, seededText, withSpread } from '../scenario.ts';
import { seededRules } from '../seeded-rules.ts';

const ROUNDS = 3;
const MIB = 1024 * 1024;

export default async function rules() {
  timeDecisions();
  await timeCalls();
}

/** In processor time, which shows microseconds that a call's own noise would hide. */
function timeDecisions() {
  const asText = (text) => ({ content: [{ type: 'text', text }] });
  const prose = seededText(MIB);
  const rows = prose.match(/.{1,100}/g).map((note, id) => ({ id, note }));
  const small = seededText(80);
  const inputs = {
    'Small call, both ways, µs': [20_000, 1, asText(small), { name: 'echo', arguments: { small } }],
    '1 MiB, ms': [10, 1_000, asText(prose)],
    '10 MiB, ms': [2, 1_000, asText(seededText(10 * MIB))],
    '1 MiB, 1,000 redactions, ms': [
      10,
      1_000,
      asText(prose.replace(/.{1040}/g, '$& 4111111111111111 ')),
    ],
    '1 MiB as 10,000 rows, ms': [5, 1_000, { structuredContent: { rows } }],
  };

  const measure = (lists, [runs, unit, result, params]) => {
    const before = process.cpuUsage();
    for (let run = 0; run < runs; run++) {
      if (params) inspect(params, readParams, levelsOf(lists, 'arguments'));
      if (inspect(result, readResult, levelsOf(lists, 'results'))?.action === 'block')
        throw new Error('A result was blocked');
    }
    const { user, system } = process.cpuUsage(before);
    return (user + system) / runs / unit;
  };
  printTable(
    `The rules alone, in processor time: median of ${ROUNDS} rounds`,
    [5, 50].map((count) => {
      const lists = [seededRules(count)];
      const figures = Object.entries(inputs).map(([name, input]) => [
        name,
        median(Array.from({ length: ROUNDS }, () => measure(lists, input))),
      ]);
      return { Rules: count, ...Object.fromEntries(figures) };
    }),
  );
}

async function timeCalls() {
  using upstream = await startEchoServer();
  await using sluice = await startSluice();
  const { tools } = await sluice.admin.post('/api/connectors/test', { url: upstream.url });
  const echo = {
    name: 'echo',
    classification: 'data',
    schemaHash: tools.find(({ name }) => name === 'echo').hash,
  };
  const counts = [0, 5, 50];
  await applyOrganization(sluice, {
    connectors: counts.map((count) => ({
      id: `with-${count}`,
      url: upstream.url,
      rules: seededRules(count),
      tools: [echo],
    })),
    teams: [{ id: 'bench', allowance: counts.map((count) => `connector:with-${count}`) }],
    agents: [keyedAgent('bench', 'bench')],
  });

  const ways = [
    ...counts.map((count) => [count, '/mcp', undefined, `with-${count}__echo`]),
    [50, 'Bridge', 'with-50', 'echo'],
  ].map(([count, through, bridge, tool]) => {
    const door = { url: doorUrl(sluice, bridge), key: KEY };
    const load = (length, copies) => echoLoad(door, tool, seededText(length), copies);
    return { count, through, small: load(80), large: load(1024, 1024), rounds: [] };
  });
  for (const { small } of ways) await small({ atOnce: 32, seconds: 1 });
  for (let round = 0; round < ROUNDS; round++) {
    for (const { small, large, rounds } of ways) {
      rounds.push({
        busy: await small({ atOnce: 32, seconds: 1.5 }),
        large: await large({ atOnce: 1, seconds: 0.5 }),
      });
    }
  }
  printTable(
    `Calls under rules: median (range) of ${ROUNDS} rounds`,
    ways.map(({ count, through, rounds }) => ({
      Rules: count,
      Through: through,
      'Calls/s, 32 at once': withSpread(rounds.map(({ busy }) => busy.rate)),
      '1 MiB result, ms': withSpread(rounds.map(({ large }) => large.p50)),
    })),
  );
}
