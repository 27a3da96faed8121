// One run under load and faults, and then what must be true of it. See docs/faults.md.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { afterAll, beforeAll, beforeEach, expect, test, vi } from 'vitest';
import { troubleOf } from '../../core/observe/tally.ts';
import { textOf } from '../support/scene.ts';
import { CAPPED_TEAM, WAIT_TOOL } from './agents.ts';
import { SEED } from './chance.ts';
import { allHistories, allLogs, allStored, gatherEvidence } from './evidence.ts';
import { FAULTS } from './faults.ts';
import { report, runChaos } from './run.ts';
import {
  ATTEMPT,
  isAction,
  needsApproval,
  PLANTED_ARGUMENT,
  PLANTED_SECRET,
  PRICE,
  TOOLS,
} from './vendors.ts';
import { hasSucceeded, lackingWork, workDone } from './work.ts';

const FAULT_COUNT = Number(process.env.SLUICE_TEST_FAULTS ?? 100);
const MINUTE = 60_000;
vi.setConfig({ testTimeout: 10 * MINUTE });

const folder = mkdtempSync(join(tmpdir(), 'sluice-chaos-'));
const stack = new AsyncDisposableStack();
let run, attempts, runs, admin;
let restless, collected, records, approvals, recordsOf;
let hasFailed = false;

beforeAll(
  async () => {
    report(`${FAULT_COUNT} faults with the seed ${SEED}, in ${folder}`);
    run = await runChaos(FAULT_COUNT, folder, stack);
    ({ attempts } = run);
    ({ runs } = run.vendors);
    ({ admin } = run.cluster.apis[0]);
    ({ restless, collected, records, approvals, recordsOf } = await gatherEvidence(run));
  },
  (FAULT_COUNT + 15) * MINUTE,
);

beforeEach(({ onTestFailed }) => onTestFailed(() => void (hasFailed = true)));

afterAll(async () => {
  await stack.disposeAsync();
  if (records && !hasFailed) return rmSync(folder, { recursive: true });
  report(`The logs and the databases are kept in ${folder}, with every request in run.json`);
  if (!run) return;
  const { faults, people } = run;
  const story = { faults, attempts, runs, decisions: people.decisions, records, approvals };
  const text = JSON.stringify(story, (key, value) => (key === 'api' ? value.url : value));
  writeFileSync(join(folder, 'run.json'), text);
});

/** Shows the first few, each with enough to find it in `run.json`. */
function expectNone(faulty, what) {
  const shown = faulty.slice(0, 5).map(({ api: _api, ...rest }) => rest);
  expect.soft(shown, `${faulty.length} ${what}`).toEqual([]);
}

const repeatsBy = (items, keyOf) =>
  [...Map.groupBy(items, keyOf).values()].flatMap((same) => same.slice(1));
const sum = (items, amountOf) => items.reduce((total, item) => total + amountOf(item), 0);
const tally = (items, keyOf) =>
  JSON.stringify(
    Object.fromEntries(
      Map.groupBy(items, keyOf)
        .entries()
        .map(([key, same]) => [key, same.length]),
    ),
  );
const askerOf = (approval) => approval.other_params._meta[ATTEMPT];
const actionsRun = () => runs.filter(({ tool }) => isAction(tool));
const decisionsOn = ({ id }) => run.people.decisions.filter((sent) => sent.id === id);

test('Sluice recovered from every fault by itself, and no process crashed', () => {
  if (run.stuck ?? restless) throw run.stuck ?? restless;
  expect(run.faults.length).toBeGreaterThanOrEqual(FAULT_COUNT);
  expect(run.cluster.replicas.flatMap(({ crashes }) => crashes)).toEqual([]);
});

test('the load did work of every kind, and faults of every kind hit it', () => {
  const answerOf = ({ reply, wasRefused }) =>
    reply ? (reply.code ?? 'from the server') : wasRefused ? 'not taken' : 'cut off';
  report(`Faults: ${tally(run.faults, ({ kind }) => kind)}`);
  report(`Answers: ${tally(attempts, answerOf)}`);
  report(`Records: ${tally(records, ({ outcome }) => outcome)}`);
  report(`Approvals: ${tally(approvals, ({ status }) => status)}`);
  for (const { what, times } of workDone(run)) report(`${String(times).padStart(7)} ${what}`);

  expect(lackingWork(run)).toEqual([]);
  expect(new Set(run.faults.map(({ kind }) => kind))).toEqual(new Set(Object.keys(FAULTS)));
  const reached = actionsRun().map(({ attempt }) => attempts[attempt]);
  expect(reached.map(answerOf)).toEqual(expect.arrayContaining(['cut off', 'outcome_unknown']));
  expect(attempts.map(answerOf)).toContain('gateway_unavailable');
  expect(approvals.map(({ status }) => status)).toEqual(
    expect.arrayContaining(['executed', 'denied', 'expired', 'unknown']),
  );
});

test('no action ran twice', () => {
  expectNone(
    repeatsBy(runs, ({ attempt }) => attempt),
    'requests were sent on twice',
  );
  expectNone(
    repeatsBy(actionsRun(), (each) => each.arguments.errand),
    'errands ran again, though their agents repeated only what was safe',
  );
});

test('no action ran unapproved', () => {
  const byAsker = new Map(approvals.map((approval) => [askerOf(approval), approval]));
  const wasApproved = ({ attempt, tool, arguments: args, at }) => {
    const approval = byAsker.get(attempt);
    if (approval?.tool !== tool || !isDeepStrictEqual(approval.arguments, args)) return false;
    const decisions = decisionsOn(approval);
    const mayStand = ({ status }) => status === undefined || status === 200 || status >= 500;
    return (
      decisions.some(
        (sent) => sent.decision === 'approve' && sent.sentAt <= at && mayStand(sent),
      ) && !decisions.some(({ decision, status }) => decision === 'deny' && status === 200)
    );
  };
  expectNone(
    runs.filter((each) => needsApproval(each.tool) && !wasApproved(each)),
    'ran with no approval',
  );
});

test('every answered call has one record, which says what the agent was told', () => {
  // While MongoDB is away, the record of a refusal waits in memory, and dies with its process.
  const diedWaiting = ({ reply, api, endedAt }) => {
    const diedAt = reply.code === 'gateway_unavailable' && api.killedAt.find((at) => at >= endedAt);
    const isRecovery = (later) =>
      later.api === api && later.sentAt > endedAt && later.endedAt < diedAt && hasSucceeded(later);
    return diedAt && !attempts.some(isRecovery);
  };
  const agrees = ({ id, reply }, { outcome, error_code, approval_id, resource }) => {
    // The record of the call that asked moves on with its approval.
    if (approval_id && !resource.startsWith('tool:sluice/')) return true;
    if (reply.code === 'outcome_unknown') return outcome !== 'rejected' && outcome !== 'pending';
    if (reply.code) return error_code === reply.code || diedWaiting(attempts[id]);
    return outcome === (reply.error ? 'failed' : 'succeeded');
  };
  // A request for approval can be stored though its agent is refused. Each then has its record.
  const wasAskedInDoubt = ({ records: own }) =>
    own.some(({ approval_id }) => approval_id) &&
    own.some(({ error_code }) => error_code === 'gateway_unavailable');
  const all = attempts.map((attempt) => ({ ...attempt, records: recordsOf(attempt.id) }));
  const answered = all.filter(({ reply }) => reply);
  expectNone(
    answered.filter((each) => each.records.length === 0 && !diedWaiting(each)),
    'answered calls have no record',
  );
  expectNone(
    all.filter((each) => each.records.length > (wasAskedInDoubt(each) ? 2 : 1)),
    'calls have several records',
  );
  expectNone(
    answered.filter((each) => each.records.some((record) => !agrees(each, record))),
    'records disagree with the answer',
  );
});

test('every action that reached a server has a record, and no record claims one that did not', () => {
  const admitsIt = ({ outcome }) => ['succeeded', 'failed', 'unknown'].includes(outcome);
  expectNone(
    actionsRun()
      .map((each) => ({ ...each, records: recordsOf(each.attempt) }))
      .filter((each) => !each.records.some(admitsIt)),
    'actions ran, and no record says that they may have',
  );
  const reached = new Set(runs.map(({ attempt }) => attempt));
  const claimsIt = ({ outcome, resource }) =>
    outcome === 'succeeded' && !resource.startsWith('tool:sluice/');
  expectNone(
    attempts.filter(({ id }) => !reached.has(id) && recordsOf(id).some(claimsIt)),
    'calls are recorded as done, and reached no server',
  );
  expectNone(
    attempts.filter(
      (each) =>
        hasSucceeded(each) &&
        each.tool !== WAIT_TOOL &&
        !textOf(each.reply).startsWith(`${each.arguments.errand} done`),
    ),
    "calls got another call's result",
  );
});

test('no approval was lost', () => {
  const reached = new Set(runs.map(({ attempt }) => attempt));
  // Only a process that died, or a connection that was cut, can keep Sluice from knowing.
  const wasSevered = ({ decision, settled_at }) =>
    run.faults.some(
      ({ kind, at, healedAt }) =>
        FAULTS[kind].severs && at <= Date.parse(settled_at) && healedAt >= Date.parse(decision.at),
    );
  const endedRightly = (approval) => {
    const { status, reason } = approval;
    const ran = reached.has(askerOf(approval));
    const taken = decisionsOn(approval).filter((sent) => sent.status === 200);
    if (taken.length > 1) return false;
    if (status === 'expired') return taken.length === 0 && !ran;
    if (taken.some(({ decision }) => (decision === 'deny') !== (status === 'denied'))) return false;
    if (status === 'denied') return !ran;
    if (status === 'executed') return ran;
    if (status === 'void') return !ran && (/spend cap/.test(reason) || wasSevered(approval));
    return status === 'unknown' && wasSevered(approval);
  };
  expectNone(
    approvals
      .filter((approval) => !endedRightly(approval))
      .map((each) => ({ ...each, ran: reached.has(askerOf(each)), sent: decisionsOn(each) })),
    'approvals did not end as decided',
  );

  const CODES = {
    denied: ['approval_denied'],
    expired: ['approval_expired'],
    void: ['approval_void', 'upstream_unavailable'],
    unknown: ['outcome_unknown'],
  };
  const byId = new Map(approvals.map((approval) => [approval.id, approval]));
  const isItsOutcome = ({ approval, reply }) => {
    if (approval?.status !== 'executed') return CODES[approval?.status]?.includes(reply.code);
    const { errand, fails } = approval.arguments;
    return fails ? reply.error?.code === -32000 : textOf(reply)?.startsWith(`${errand} done`);
  };
  expectNone(
    [...collected]
      .map(([id, reply]) => ({ id, reply, approval: byId.get(id) }))
      .filter((each) => !isItsOutcome(each)),
    'approvals that an agent was told of cannot be collected',
  );
});

test('no cap was passed, and all that ran was charged', async () => {
  const priced = runs.filter(({ tool }) => TOOLS[tool].costPerCallMicros > 0);
  const capAt = (time) => run.people.caps.findLast(({ sentAt }) => sentAt <= time).micros;
  expectNone(
    priced.filter(({ at }, earlier) => (earlier + 1) * PRICE > capAt(at)),
    'calls ran past the cap of their time',
  );
  const { spent_micros, spend_cap } = await admin.get(`/api/spend/teams/${CAPPED_TEAM}`);
  expect.soft(spent_micros).toBeGreaterThanOrEqual(priced.length * PRICE);
  expect.soft(spent_micros).toBeLessThanOrEqual(spend_cap.micros);
  expectNone(
    priced.filter(
      ({ tool, attempt }) =>
        isAction(tool) && !recordsOf(attempt).some((record) => record.cost_micros === PRICE),
    ),
    'actions ran, and their records show no cost',
  );
});

test('a planted secret is in no log, record, reply, history or document', async () => {
  const replies = { 'replies to agents': attempts.map(({ reply }) => reply?.text).join('\n') };
  for (const { path, text } of run.people.replies) replies[path] += text;
  const captured = records.filter((record) => record.captured).filter((_, n) => n % 20 === 0);
  const paths = ['connectors', 'connectors/sse', 'agents', 'inbox', 'trail', 'overview'];
  for (const path of [...paths, ...captured.map(({ id }) => `requests/${id}/content`)])
    replies[path] = JSON.stringify(await admin.get(`/api/${path}`));
  replies.approvals = JSON.stringify(approvals);
  const kept = {
    ...allLogs(run),
    ...(await allHistories(run, approvals)),
    ...(await allStored(run)),
    records: JSON.stringify(records),
  };

  // The servers got the secret and gave it back, and the search can find things.
  expect(new Set(runs.map(({ credential }) => credential))).toEqual(
    new Set([`Bearer ${PLANTED_SECRET}`]),
  );
  const placesWith = (places, texts) =>
    Object.keys(places).filter((place) => texts.some((text) => places[place].includes(text)));
  expect.soft(placesWith(replies, ['[secret]'])).toContain('replies to agents');
  expect(placesWith(kept, ['"status":"executed"']).length).toBeGreaterThan(0);
  expect(placesWith(kept, ['publisher-0'])).toEqual(expect.arrayContaining(['oplog.rs']));

  const { SLUICE_SECRET_KEY, SLUICE_ADMIN_TOKEN } = run.cluster.env;
  const keys = [SLUICE_SECRET_KEY, SLUICE_ADMIN_TOKEN, ...run.agents.map(({ key }) => key)];
  expect.soft(placesWith({ ...replies, ...kept }, [PLANTED_SECRET, ...keys])).toEqual([]);
  expect.soft(placesWith(kept, [PLANTED_ARGUMENT])).toEqual([]);
});

test('audit:verify finds every record as Sluice wrote it', async () => {
  const { code, stdout, stderr } = await run.cluster.apis[0].command(['audit:verify', '--json']);
  expect(JSON.parse(stdout), stderr).toMatchObject({ findings: [], records: records.length });
  expect(code).toBe(0);
});

test("the Overview's roll-ups agree with the records", async () => {
  const figuresOf = (some) => {
    const troubles = some.map(({ outcome, error_code }) =>
      troubleOf({ outcome, errorCode: error_code ?? undefined }),
    );
    return {
      calls: some.length,
      errors: troubles.filter((trouble) => trouble === 'error').length,
      refusals: troubles.filter((trouble) => trouble === 'refusal').length,
      cost_micros: sum(some, ({ cost_micros }) => cost_micros ?? 0),
    };
  };
  const { total, groups } = await admin.get('/api/overview?by=agent&hours=12');
  expect(total).toMatchObject(figuresOf(records));
  expect(groups).toHaveLength(run.agents.length);
  for (const group of groups)
    expect(group).toMatchObject(figuresOf(records.filter(({ agent }) => agent === group.name)));
});
