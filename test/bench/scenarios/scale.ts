// A large organization beside a small one, each on an API process of its own.
import { readFileSync } from 'node:fs';
import { wireClient } from '../../support/agent.ts';
import { startSluice } from '../../support/sluice.ts';
import { LARGE, seededOrganization, SMALL, spreadLoad } from '../organization.ts';
import { median, printTable, timeEach, withSpread } from '../scenario.ts';

const ROUNDS = 15;
const CHANGES = 10;
const rules = (word) => [
  { id: 'secrets', action: 'redact', match: { secrets: true } },
  { id: 'word', action: 'block', match: { regex: `^${word}$` } },
];

export default async function scale() {
  await using stack = new AsyncDisposableStack();
  const sides = [await prepare(SMALL, stack), await prepare(LARGE, stack)];

  // Interleaved, so that a slow moment of the machine falls on both alike.
  for (let round = 0; round < ROUNDS; round++)
    for (const { load, rounds } of sides) rounds.push(await load(lasting(0.7)));
  const [{ rounds: small }] = sides;
  printTable(
    `Calls spread over every agent and tool: median (range) of ${ROUNDS} rounds`,
    sides.map(({ organization, sluice, rounds, first, startMs, restingMb }) => ({
      'Connectors / tools / agents': organization.label,
      'Start, ms': startMs,
      'First calls/s': first.rate,
      'Calls/s, 32 at once': withSpread(rounds.map(({ rate }) => rate)),
      'Share of small': withSpread(rounds.map(({ rate }, round) => rate / small[round].rate)),
      'At rest, MB': restingMb,
      'Peak, MB': megabytes(sluice, 'VmHWM'),
    })),
  );
  await timeChanges(sides[1]);
}

async function prepare(size, stack) {
  const organization = stack.use(await seededOrganization(size));
  const sluice = stack.use(await startSluice({ role: 'api' }));
  await organization.applyTo(sluice, { rules: rules('first') });
  await sluice.kill();
  const [startMs] = await timeEach(1, () => sluice.start());
  const restingMb = megabytes(sluice, 'VmRSS');
  const load = spreadLoad(sluice, organization, stack);
  // A tool's first call compiles its schema, and an agent's opens its session.
  const first = await load((calls) => calls < LARGE.agents);
  return { organization, sluice, load, first, startMs, restingMb, rounds: [] };
}

function megabytes({ pid }, field) {
  const status = readFileSync(`/proc/${pid}/status`, 'utf8');
  return new RegExp(`${field}:\\s+(\\d+)`).exec(status)[1] / 1024;
}

function lasting(seconds) {
  const endsAt = performance.now() + seconds * 1000;
  return () => performance.now() < endsAt;
}

/** Each change closes or opens one way, and has arrived when a call that way says so. */
async function timeChanges({ organization, sluice, load }) {
  const { admin } = sluice;
  await admin.addConnector(organization.upstream, { name: 'own' });
  await admin.post('/api/teams', { id: 'own', name: 'Own', allowance: ['connector:own'] });
  const { key } = await admin.post('/api/agents', { name: 'own', team: 'own', policy: ['*'] });
  const call = (text = 'Hello') => wireClient(sluice, key).call('own__tool-0', { text });
  const byRoute = (change) => async (round) => {
    const isOpen = round % 2 === 1;
    const [ms] = await timeEach(1, () => change(isOpen));
    if ((await call()).code !== (isOpen ? undefined : 'unknown_tool'))
      throw new Error('A change was answered before it held');
    return ms;
  };
  const kinds = {
    "An agent's policy": byRoute((isOpen) =>
      admin.patch('/api/agents/own', { policy: isOpen ? ['*'] : [] }),
    ),
    "A team's allowance": byRoute((isOpen) =>
      admin.put('/api/teams/own/allowance', { resources: isOpen ? ['connector:own'] : [] }),
    ),
    "A tool's declaration": byRoute((isOpen) =>
      admin.patch('/api/connectors/own/tools/tool-0', { state: isOpen ? 'approved' : 'disabled' }),
    ),
  };

  const rows = [];
  async function besideCalls(Change, count, change) {
    const times = [];
    const changing = timeEach(count, async (round) => times.push(await change(round)));
    const [{ p99, slowest }] = await Promise.all([load(() => times.length < count, 4), changing]);
    rows.push({
      Change,
      'Until it holds, ms': median(times),
      'Calls beside it, p99, ms': p99,
      'Slowest, ms': slowest,
    });
  }
  await besideCalls('None', 1, () => load(lasting(1), 1).then(() => 0));
  for (const [kind, change] of Object.entries(kinds)) await besideCalls(kind, CHANGES, change);
  // Only the file has rules, so this counts from when another process has worked out its change.
  await besideCalls('A rule, from config:apply', 1, async () => {
    const applying = organization.applyTo(sluice, { rules: rules('second') });
    const blocked = async () => {
      while ((await call('second')).code !== 'rule_blocked');
      return Date.now();
    };
    const [heldAt] = await Promise.all([blocked(), applying]);
    return heldAt - Date.parse((await admin.get('/api/config/status')).file.applied_at);
  });
  printTable(`One change at ${organization.label}, beside 4 calls at once`, rows);
}
