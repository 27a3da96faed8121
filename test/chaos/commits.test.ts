// Faults at the one moment that a random run seldom hits: the commit of a transaction.
import { describe, test } from 'vitest';
import { addCaller, applyFile, monthly } from '../spend/scene.ts';
import { sharedSettings, startSluice } from '../support/sluice.ts';
import { actionTool, startUpstream } from '../support/upstream.ts';
import { until } from './patience.ts';
import { startTripwire } from './tripwire.ts';

const PRICE = 700;

/** A process behind the tripwire and one that is not, and a team whose cap has room for one call. */
async function setStage(roles) {
  const stack = new AsyncDisposableStack();
  const settings = { ...(await sharedSettings()), SLUICE_REPAIR_EVERY_S: '2' };
  const mongodb = new URL(settings.MONGODB_URI);
  const wire = stack.use(await startTripwire(mongodb));
  const steady = stack.use(await startSluice({ env: settings, role: roles.steady }));
  const tools = {
    ask: { costPerCallMicros: PRICE },
    buy: { costPerCallMicros: PRICE, approval: 'none' },
  };
  const upstream = stack.use(
    await startUpstream({ tools: [actionTool('ask'), actionTool('buy')] }),
  );
  await applyFile(steady, [{ id: 'shop', upstream, tools }]);
  const caller = await addCaller(steady, 'shop', { teamCap: monthly(PRICE) });
  const env = { MONGODB_URI: settings.MONGODB_URI.replace(mongodb.host, wire.host) };
  const victim = stack.use(await steady.replica({ role: roles.victim, env }));
  return Object.assign(stack, { wire, steady, victim, upstream, caller });
}

const untilLogged = (sluice, text) => until(`"${text}"`, () => sluice.output.includes(text));

const untilEnded = ({ admin }, approvalId) =>
  until(
    'the approval to end',
    async () => {
      const approval = await admin.get(`/api/approvals/${approvalId}`);
      return approval.settled_at && approval;
    },
    250,
  );

async function expectRanOnce(expect, { steady, upstream, caller }, approvalId) {
  const { status, request_id } = await untilEnded(steady, approvalId);
  expect(status).toBe('executed');
  expect(upstream.calls).toHaveLength(1);
  expect(await caller.spent()).toEqual([PRICE, PRICE]);
  expect(await steady.admin.get(`/api/requests/${request_id}`)).toMatchObject({
    outcome: 'succeeded',
    cost_micros: PRICE,
  });
  expect(await steady.command(['audit:verify'])).toMatchObject({ code: 0 });
}

describe.concurrent('a commit that is never answered', { timeout: 600_000 }, () => {
  test('loses no approval whose claim it stored', async ({ expect }) => {
    await using stage = await setStage({ victim: 'worker', steady: 'api' });
    const { wire, steady, victim, caller } = stage;
    const { approvalId } = await caller.call('ask');
    const tripped = wire.trip('dueAt', { arrives: true });
    await steady.admin.decide(approvalId, 'approve');
    await tripped;
    await until('the worker to give the claim up', () => /A claim|An intent/.test(victim.output));
    wire.restore();
    await expectRanOnce(expect, stage, approvalId);
  });

  test('lets no refusal replace the record of a request that ran', async ({ expect }) => {
    await using stage = await setStage({ victim: 'api' });
    const { wire, steady, victim, caller } = stage;
    void wire.trip('approversAsked', { arrives: true });
    expect((await caller.on(victim).call('ask')).code).toBe('gateway_unavailable');

    const { approvalId } = await caller.call('ask');
    await steady.admin.decide(approvalId, 'approve');
    await untilEnded(steady, approvalId);
    wire.restore();
    await untilLogged(victim, 'Records are written again');
    await expectRanOnce(expect, stage, approvalId);
  });

  test("leaves no lock on a team's spend when its process dies", async ({ expect }) => {
    await using stage = await setStage({ victim: 'api', steady: 'api' });
    const { wire, steady, victim, upstream, caller } = stage;
    const tripped = wire.trip('$inc', { arrives: false });
    caller
      .on(victim)
      .call('buy')
      .catch(() => {});
    await tripped;
    await victim.kill();

    await until('a priced call', async () => (await caller.call('buy')).result);
    expect(upstream.calls).toHaveLength(1);
    expect(await caller.spent()).toEqual([PRICE, PRICE]);
    // MongoDB would have ended it too, a minute later.
    await untilLogged(steady, 'Transactions that a process had left open were ended');
  });
});
