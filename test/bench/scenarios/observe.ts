import { addPerson } from '../../support/people.ts';
import { startSluice } from '../../support/sluice.ts';
import { recordAt } from '../../observe/records.ts';
import { figure, median, percentile, printTable, seededRandom, timeEach } from '../scenario.ts';

const RECORDS = Number(process.env.SLUICE_BENCH_RECORDS ?? 2_000_000);
/** Fewer records cover less time, so that a day is as busy. */
const SPAN_MS = (RECORDS / 2_000_000) * 30 * 86_400_000;
const [AGENTS, TEAMS, CONNECTORS, TOOLS, TOOLS_OF_AN_AGENT] = [100, 10, 20, 400, 25];
const RUNS = 15;
const BATCH = 10_000;

/** A few records, far apart, among those of the busiest agent. */
const RARE_EVERY = 100_000;
const RARE_CONNECTOR = 'seldom';
const RARE = {
  agent: 'agent-0',
  team: 'team-0',
  resource: `tool:${RARE_CONNECTOR}/tool`,
  outcome: 'rejected',
  errorCode: 'price_unknown',
};

const OVERVIEWS = [
  'hours=1',
  'hours=3',
  'hours=12',
  'hours=24',
  'hours=168',
  'hours=168&by=resource&order=latency',
  'hours=720',
  'hours=720&by=resource',
  'hours=720&by=agent&connector=server-3',
];
const LISTS = [
  '',
  'agent=agent-0',
  'outcome=failed',
  'outcome=succeeded',
  'team=team-9',
  'team=nobody',
  'connector=server-3',
  'connector=server-3&error_code=upstream_timeout',
  'agent=agent-0&outcome=rejected',
  'resource=tool:server-0/tool-0',
  `agent=agent-0&resource=${RARE.resource}`,
  'error_code=rule_blocked',
  `error_code=${RARE.errorCode}`,
  `team=team-0&connector=${RARE_CONNECTOR}`,
  'approval_id=none',
  'run_id=none',
];

export default async function observe() {
  await using sluice = await startSluice({ role: 'api' });
  await sluice.admin.post('/api/teams', { id: 'team-4', name: 'Team' });
  const lead = await addPerson(sluice, { role: 'team_admin', team: 'team-4' });
  // A running Sluice would have MongoDB read each record again for its change stream.
  await sluice.kill();
  const [fillMs] = await timeEach(1, async () => {
    await sluice.withDatabase(fill);
    await sluice.start();
  });

  const startedAt = Date.now();
  await using stack = new AsyncDisposableStack();
  stack.use(await sluice.replica({ role: 'worker' }));
  await sluice.withDatabase(async (database) => {
    const caughtUp = { until: { $gt: startedAt } };
    while (!(await database.collection('rollup_progress').findOne(caughtUp)))
      await new Promise((resolve) => setTimeout(resolve, 500));
  });
  const [stored, rolled] = [fillMs, Date.now() - startedAt].map((ms) => figure(ms / 1_000));
  console.log(`\nStored and indexed in ${stored} s, and rolled up from nothing in ${rolled} s`);
  const { total } = await sluice.admin.get('/api/overview?hours=744');
  if (total.calls !== RECORDS) throw new Error(`The overview counts ${total.calls} calls`);

  const rows = [];
  const time = async (viewer, path) => {
    let reply;
    const times = await timeEach(RUNS, async () => (reply = await viewer.get(path)));
    const Matches = reply.total.calls ?? reply.total;
    if (reply.items && reply.items.length !== Math.min(50, Matches))
      throw new Error(`${path} lists ${reply.items.length} of ${Matches}`);
    const Viewer = viewer === sluice.admin ? 'owner' : 'team admin';
    rows.push({
      Request: path,
      Viewer,
      Matches,
      'p50, ms': median(times),
      'p95, ms': percentile(times, 0.95),
    });
  };
  for (const query of OVERVIEWS) await time(sluice.admin, `/api/overview?${query}`);
  await time(lead.admin, '/api/overview?hours=720');
  for (const query of LISTS) await time(sluice.admin, `/api/requests?limit=50&${query}`);
  const halfway = recordAt(startedAt - SPAN_MS / 2)._id;
  await time(sluice.admin, `/api/requests?limit=50&team=team-9&cursor=${halfway}`);
  const [since, until] = [0.9, 0.1].map((ago) => new Date(startedAt - ago * SPAN_MS).toJSON());
  await time(sluice.admin, `/api/requests?limit=50&team=team-9&since=${since}&until=${until}`);
  await time(lead.admin, '/api/requests?limit=50');
  printTable(`Charts and request pages over ${RECORDS.toLocaleString('en')} records`, rows);

  const exports = [];
  for (const Format of ['jsonl', 'csv']) {
    let lines = 0;
    const [ms] = await timeEach(1, async () => {
      const reply = await fetch(`${sluice.url}/api/requests.${Format}?agent=agent-1`, {
        headers: { authorization: `Bearer ${sluice.env.SLUICE_ADMIN_TOKEN}` },
      });
      for await (const chunk of reply.body.pipeThrough(new TextDecoderStream()))
        lines += chunk.split('\n').length - 1;
    });
    exports.push({ Format, Lines: lines, 'Records a second': (1_000 * lines) / ms });
  }
  printTable("An export of one agent's records", exports);
}

async function fill(database) {
  const random = seededRandom();
  /** The first of them are the busiest. */
  const skewed = (count) => Math.floor(count * random() ** 2);
  const toolsOf = Array.from({ length: AGENTS }, () =>
    Array.from({ length: TOOLS_OF_AN_AGENT }, () => skewed(TOOLS)),
  );
  // The next start builds the indexes, in one pass.
  await database.dropCollection('requests');
  const start = Date.now() - SPAN_MS;
  let storing;
  for (let done = 0; done < RECORDS; done += BATCH) {
    const records = Array.from({ length: Math.min(BATCH, RECORDS - done) }, (_, index) => {
      const agent = skewed(AGENTS);
      const tool = toolsOf[agent][skewed(TOOLS_OF_AN_AGENT)];
      const luck = random();
      return recordAt(Math.floor(start + (SPAN_MS * (done + index)) / RECORDS), {
        agent: `agent-${agent}`,
        team: `team-${agent % TEAMS}`,
        resource: `tool:server-${tool % CONNECTORS}/tool-${tool}`,
        durationMs: (10 + tool) / random() ** 0.5,
        ...(tool % 5 === 0 && { costMicros: 100 }),
        ...(luck < 0.02 && { outcome: 'failed', errorCode: 'upstream_timeout' }),
        ...(luck > 0.97 && { outcome: 'rejected', errorCode: 'rule_blocked' }),
        ...((done + index) % RARE_EVERY === 0 && RARE),
      });
    });
    // MongoDB stores one batch while the next is made.
    const stored = storing;
    storing = database.collection('requests').insertMany(records, { ordered: false });
    await stored;
  }
  await storing;
}
