import { setTimeout as sleep } from 'node:timers/promises';
import { GONE_AFTER_MS } from '../../core/organization/presence.ts';
import { chanceFor } from './chance.ts';
import { needsApproval } from './vendors.ts';

const all = (parts, act) => Promise.all(parts.map(act));

async function freeze(part, ms) {
  part.signal('SIGSTOP');
  await sleep(ms);
  part.signal('SIGCONT');
}

/**
 * `strike` does the harm; whatever it stopped is started again after it. `share` is how often the
 * fault is drawn. One that `severs` may end an approved call between its claim and its arrival.
 */
export const FAULTS = {
  'kill -9 an API': { share: 4, strike: ({ apis }, chance) => chance.pick(apis).end() },
  'kill -9 a worker': {
    share: 4,
    severs: true,
    strike: ({ workers }, chance) => chance.pick(workers).end(),
  },
  'kill -9 every Sluice process': {
    share: 1,
    severs: true,
    strike: ({ replicas }) => all(replicas, (each) => each.end()),
  },
  // The others take it for dead, and then it goes on with what it had in hand.
  'freeze a Sluice process': {
    share: 1,
    severs: true,
    strike: ({ replicas }, chance) => freeze(chance.pick(replicas), GONE_AFTER_MS + 2_000),
  },
  'step the primary down': { share: 3, strike: ({ replicaSet }) => replicaSet.stepDown() },
  'kill -9 the primary': {
    share: 2,
    strike: async ({ replicaSet }) => (await replicaSet.primary()).stop(),
  },
  'restart MongoDB': {
    share: 2,
    strike({ replicaSet }, chance) {
      const signal = chance.pick(['SIGTERM', 'SIGKILL']);
      return all(replicaSet.members, (member) => member.stop(signal));
    },
  },
  // The primary takes writes that no other member gets, and must undo them when it comes back.
  'roll the primary back': {
    share: 1,
    async strike({ replicaSet }) {
      const primary = await replicaSet.primary();
      const others = replicaSet.members.filter((member) => member !== primary);
      await all(others, (member) => member.stop());
      await sleep(1_500);
      await primary.stop();
      for (const member of others) member.start();
      await replicaSet.primary(others);
    },
  },
  'restart Temporal': {
    share: 3,
    strike: ({ temporal }, chance) => temporal.stop(chance.pick(['SIGTERM', 'SIGKILL'])),
  },
  'cut upstream connections': {
    share: 3,
    severs: true,
    strike: ({ vendors }) => vendors.cutConnections(),
  },
};

const isOnMongo = (kind) => /primary|MongoDB/.test(kind);
const isOnSluice = (kind) => /API|worker|Sluice/.test(kind);

/** Rounds of one fault, or of two at once. Every kind comes once before any comes again. */
export function planRounds(count) {
  const chance = chanceFor('plan');
  const kinds = Object.keys(FAULTS);
  const urn = kinds.flatMap((kind) => Array(FAULTS[kind].share).fill(kind));
  const drawn = chance.shuffle(kinds);
  while (drawn.length < count) drawn.push(chance.pick(urn));

  const rounds = [];
  for (const kind of drawn) {
    const last = rounds.at(-1);
    const clashes = [isOnMongo, isOnSluice].some((isOn) => isOn(kind) && last?.some(isOn));
    if (last?.length === 1 && !clashes && chance.oneIn(2)) last.push(kind);
    else rounds.push([kind]);
  }
  return rounds;
}

/**
 * A round begins once an action from each API and an approved call are at their servers. So it
 * hits calls in flight, and the round before has been recovered from.
 * @returns each fault as `{ kind, at, healedAt }`
 */
export async function runRound(kinds, number, { cluster, vendors, attempts }) {
  const release = await vendors.catchInFlight([
    ...cluster.apis.map((api) => (run) => run.tool === 'send' && attempts[run.attempt].api === api),
    (run) => needsApproval(run.tool),
  ]);
  const chance = chanceFor(`round ${number}`);
  const struck = [];
  const strikes = [];
  for (const kind of kinds) {
    struck.push({ kind, at: Date.now() });
    strikes.push(FAULTS[kind].strike({ ...cluster, vendors }, chanceFor(`${number} ${kind}`)));
    await sleep(chance.between(200, 1_200));
  }
  // The servers answer while the fault lasts, so that their answers have to be stored through it.
  release();
  await Promise.all(strikes);
  if (chance.oneIn(12)) await sleep(GONE_AFTER_MS);
  await cluster.whole();
  return struck.map((fault) => ({ ...fault, healedAt: Date.now() }));
}
