// Temporal sets the pace here: it starts a workflow for each request, some 15 a second, so the full
// 10,000 take over ten minutes. SLUICE_BENCH_APPROVALS sets another number.
import { setTimeout as sleep } from 'node:timers/promises';
import { doorUrl, wireClient } from '../../support/agent.ts';
import { setScene } from '../../support/scene.ts';
import { startSluice } from '../../support/sluice.ts';
import { withTemporal } from '../../support/traces.ts';
import { loadOn } from '../load.ts';
import { figure, median, printTable, seededText, timeEach, withSpread } from '../scenario.ts';

const PENDING = Number(process.env.SLUICE_BENCH_APPROVALS ?? 10_000);
const FOR_EACH_AGENT = 500;
const A_ROUND = 25;
const IDLE_SECONDS = 6;
const ROUNDS = 7;

export default async function approvals() {
  await using stack = new AsyncDisposableStack();
  const full = await prepare(PENDING, stack);
  const [fillMs] = await timeEach(1, () => fill(full.sluice, full.scene));
  console.log(`\nAsked, and all workflows asleep, in ${figure(fillMs / 1_000)} s`);

  const sides = [await prepare(0, stack), full];
  for (const { look } of sides) await look({ atOnce: 8, seconds: 5 });
  // Interleaved, so that a slow moment of the machine falls on both alike.
  for (let round = 0; round < ROUNDS; round++)
    for (const { look, rounds } of sides) rounds.push(await look({ atOnce: 1, seconds: 1 }));
  const rows = [];
  for (const side of sides) rows.push(await rowOf(side));
  printTable('Ordinary calls and idle work while approvals wait', rows);
}

async function prepare(pending, stack) {
  const sluice = stack.use(await startSluice({ env: { SLUICE_REPAIR_EVERY_S: '3' } }));
  const scene = stack.use(await setScene(sluice));
  const door = { url: doorUrl(sluice, scene.name), key: scene.agent.key };
  const look = loadOn(door, 'tools/call', { name: 'look' }, ({ isError }) => !isError);
  return { pending, sluice, scene, look, rounds: [] };
}

async function rowOf({ pending, sluice, rounds }) {
  const { total } = await sluice.admin.get('/api/approvals?status=pending&limit=1');
  if (total !== pending) throw new Error(`${total} are pending, not ${pending}`);
  const timeOf = async (path) => median(await timeEach(20, () => sluice.admin.get(path)));
  const idle = await readDuring(sluice, () => sleep(IDLE_SECONDS * 1000));
  return {
    Pending: pending,
    'Call p50, ms': withSpread(rounds.map(({ p50 }) => p50)),
    'Call p99, ms': withSpread(rounds.map(({ p99 }) => p99)),
    [`Queries in ${IDLE_SECONDS} idle s`]: idle.queries,
    'Entries that they read': idle.entries,
    'Badge, ms': await timeOf('/api/approvals/count'),
    'Page of 50, ms': await timeOf('/api/approvals?status=pending&limit=50'),
  };
}

/** Asks one round ahead of the workflows, so that all are asleep at the end. */
function fill(sluice, scene) {
  const text = seededText(200);
  return withTemporal(sluice, async ({ workflow }) => {
    const untilAsleep = async (approvalId) => {
      const handle = workflow.getHandle(`approval-${approvalId}`);
      const isAsleep = ({ events }) => events.some((event) => event.timerStartedEventAttributes);
      while (!(await handle.fetchHistory().then(isAsleep, () => false))) await sleep(200);
    };
    const asked = [];
    let client;
    while (asked.length < PENDING) {
      if (asked.length % FOR_EACH_AGENT === 0) {
        const { key } = await sluice.admin.addAgent([`connector:${scene.name}`]);
        client = wireClient(sluice, key, { bridge: scene.name });
      }
      const { code, approvalId } = await client.call('send', { n: asked.length, text });
      if (code !== 'approval_pending') throw new Error(`A request ended in ${code}`);
      asked.push(approvalId);
      if (asked.length % A_ROUND === 0) await untilAsleep(asked.at(-A_ROUND));
    }
    for (const approvalId of asked.slice(-2 * A_ROUND)) await untilAsleep(approvalId);
    const running = 'WorkflowType="approval" AND ExecutionStatus="Running"';
    while ((await workflow.count(running)).count < PENDING) await sleep(200);
  });
}

/** What MongoDB's profiler sees of approvals, records and deliveries: index keys and documents. */
function readDuring(sluice, work) {
  return sluice.withDatabase(async (database) => {
    await database.command({ profile: 2 });
    await work();
    await database.command({ profile: 0 });
    const profile = database.collection('system.profile');
    const queries = await profile
      .find({ ns: /\.(approvals|requests|notice_deliveries)$/, op: { $ne: 'getmore' } })
      .toArray();
    await profile.drop();
    const read = queries.map(
      ({ keysExamined = 0, docsExamined = 0 }) => keysExamined + docsExamined,
    );
    return { queries: queries.length, entries: read.reduce((sum, one) => sum + one, 0) };
  });
}
