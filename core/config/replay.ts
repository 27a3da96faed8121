// Holds recorded calls against another organization's grants, approvals, limits, rules, prices and caps.
import { type Barrier, barrierTo, hasWholeConnector, verdictOn } from '../access/grants.ts';
import type { Agent } from '../access/model.ts';
import type { Snapshot } from '../organization/snapshot.ts';
import type { Services } from '../services.ts';
import { accountsOf, isUnderCap } from '../spend/accounts.ts';
import { Balances } from '../spend/balances.ts';
import { whyNotServed } from '../tools/state-words.ts';
import { type CallGroup, callGroupsSince, callsSince, targetOf } from './history.ts';
import { changesLimits, LimitReplay } from './replay-limits.ts';
import { changesRules, type PastMatch, type RuleMatch, RuleReplay } from './replay-rules.ts';

type Fate = 'allowed' | 'paused' | 'refused';

/** Calls of one agent to one tool that would now end otherwise. */
export interface Shift {
  agent: string;
  resource: string;
  was: Fate;
  now: Fate;
  reason?: string;
  calls: number;
}

interface CostShift {
  agent: string;
  resource: string;
  wasMicros: number;
  nowMicros: number;
}

/** Calls of one agent to one tool. */
type Counted<Kind> = Kind & { agent: string; resource: string; calls: number };

export interface Replay {
  calls: number;
  shifts: Shift[];
  costs: CostShift[];
  /** What a new or changed rule matches, and lets through to the server. */
  ruled: Counted<RuleMatch>[];
  /** What a rule acted on that the file edits or drops, unless it is among the shifts for that. */
  outdated: Counted<PastMatch>[];
  /** The calls that a new or changed rule covers, and whose content was not captured. */
  uncaptured: number;
}

interface Judgement {
  fate: Fate;
  reason?: string;
  /** Only for a call that may run, and has a price. */
  charge?: { agent: Agent; micros: number };
  matches?: RuleMatch[];
  isUncaptured?: boolean;
}

const REFUSED_BY_POLICY = new Set<string | undefined>([
  'unknown_tool',
  'authority_denied',
  'price_unknown',
  'spend_cap_exceeded',
]);

const BARRIERS: Record<Exclude<Barrier, 'tool_state'>, string> = {
  connector_disabled: 'the connector is disabled',
  scope: "outside the connector's scope",
  allowance: "not in the team's allowance",
  policy: "not in the agent's policy",
};

export async function replay(
  { database, organization, capture }: Services,
  next: Snapshot,
  since: Date,
): Promise<Replay> {
  const running = organization.snapshot;
  const from = since.getTime() - (since.getTime() % 60_000);
  // What was spent earlier in the month counts against a cap too.
  const monthStart = new Date(Date.UTC(since.getUTCFullYear(), since.getUTCMonth()));
  const balances = new Balances();
  const shifts = new Map<string, Shift>();
  const costs = new Map<string, CostShift>();
  const ruled = new Map<string, Counted<RuleMatch>>();
  const outdated = new Map<string, Counted<PastMatch>>();
  const limits = new LimitReplay(running, next);
  const rules = new RuleReplay(running, next, capture);
  let total = 0;
  let uncaptured = 0;

  const hasCaps = next.agents.all().some((agent) => isUnderCap(next, agent));
  const start = hasCaps ? monthStart : new Date(from);
  // Only limits and rules tell one call from the next, and groups are read far faster.
  const groups =
    changesLimits(running, next) || changesRules(running, next)
      ? callsSince(database, start)
      : callGroupsSince(database, start, { byMinute: hasCaps });
  for await (const group of groups) {
    const { agent, resource } = group;
    if (resource.startsWith('model:')) {
      limits.take(group);
      continue;
    }
    const past = group.record && rules.outdatedMatchOf(group.record);
    const was = fateOf(group, limits, past);
    const {
      fate,
      reason,
      charge,
      matches = [],
      isUncaptured,
    } = await refine(judge(next, group), group, limits, rules);
    // A call that was denied, or still waits, costs nothing unless it no longer has to wait.
    const ran = group.outcome !== 'rejected' && group.errorCode !== 'approval_pending';
    const runs = was !== undefined && charge && (ran || was !== fate);
    const paid = runs ? spend(balances, next, group, charge) : { calls: group.calls };
    if (group.at.getTime() < from) continue;

    total += group.calls;
    if (past && was !== 'refused') count(outdated, { agent, resource, ...past }, 1);
    if (was === undefined) continue;
    if (isUncaptured) uncaptured++;
    for (const match of matches) count(ruled, { agent, resource, ...match }, 1);

    const shift = (now: Fate, calls: number, reason?: string) => {
      if (now !== was && calls > 0) count(shifts, { agent, resource, was, now, reason }, calls);
    };
    shift(fate, paid.calls, reason);
    shift('refused', group.calls - paid.calls, paid.reason);

    const key = JSON.stringify([agent, resource]);
    const cost = costs.get(key) ?? { agent, resource, wasMicros: 0, nowMicros: 0 };
    cost.wasMicros += group.costMicros;
    cost.nowMicros += runs ? paid.calls * charge.micros : 0;
    costs.set(key, cost);
  }
  return {
    calls: total,
    shifts: [...shifts.values()],
    ruled: [...ruled.values()],
    outdated: [...outdated.values()],
    uncaptured,
    costs: [...costs.values()].filter(({ wasMicros, nowMicros }) => wasMicros !== nowMicros),
  };
}

function count<Kind extends { calls: number }>(
  counts: Map<string, Kind>,
  kind: Omit<Kind, 'calls'>,
  calls: number,
): void {
  const key = JSON.stringify(kind);
  counts.set(key, { ...kind, calls: calls + (counts.get(key)?.calls ?? 0) } as Kind);
}

/** @returns nothing for calls that were stopped by what the file leaves as it is */
function fateOf(group: CallGroup, limits: LimitReplay, past?: PastMatch): Fate | undefined {
  const { outcome, errorCode, waited, record } = group;
  if (waited) return 'paused';
  if (outcome !== 'rejected') return 'allowed';
  const isJudgedAnew =
    REFUSED_BY_POLICY.has(errorCode) ||
    (record && errorCode === 'rate_limited' && limits.areChanged(group)) ||
    (errorCode === 'rule_blocked' && past?.change === 'dropped');
  return isJudgedAnew ? 'refused' : undefined;
}

/** Puts a single call that its grants allow through the limits and the rules. */
async function refine(
  judged: Judgement,
  group: CallGroup,
  limits: LimitReplay,
  rules: RuleReplay,
): Promise<Judgement> {
  if (!group.record || judged.fate === 'refused') return judged;
  const reason = limits.take(group);
  if (reason && limits.areChanged(group)) return { fate: 'refused', reason };
  const matches = await rules.matchesOf(group.record);
  const [first] = matches ?? [];
  if (first?.action === 'block' && first.phase === 'arguments')
    return { fate: 'refused', reason: `blocked by rule ${first.rule}` };
  return { ...judged, matches, isUncaptured: !matches };
}

function judge(next: Snapshot, { agent: name, resource }: CallGroup): Judgement {
  const refused = (reason: string): Judgement => ({ fate: 'refused', reason });
  const agent = next.agents.get(name);
  if (!agent) return refused('there is no such agent');
  const { connector, tool } = targetOf(next, resource);
  if (resource.startsWith('connector:')) {
    return connector && hasWholeConnector(next, agent, connector)
      ? { fate: 'allowed' }
      : refused('no grant on the whole connector');
  }

  if (!tool?.declaration) return refused('the tool is not declared');
  const barrier = barrierTo(next, agent, tool);
  if (barrier) return refused(barrier === 'tool_state' ? whyNotServed(tool) : BARRIERS[barrier]);
  const verdict = verdictOn(agent, tool.declaration);
  if (verdict === 'deny') return refused(`no authority for ${tool.declaration.actionType}`);
  const micros = tool.declaration.costPerCallMicros;
  if (micros === undefined && isUnderCap(next, agent))
    return refused('no price, under a spend cap');
  return {
    fate: verdict === 'approve' ? 'paused' : 'allowed',
    charge: micros ? { agent, micros } : undefined,
  };
}

/** Charges as many of the calls as every cap has room for. */
function spend(
  balances: Balances,
  next: Snapshot,
  { at, calls }: CallGroup,
  { agent, micros }: NonNullable<Judgement['charge']>,
): { calls: number; reason?: string } {
  const accounts = accountsOf(next, agent);
  let paid: ReturnType<typeof spend> = { calls };
  for (const account of accounts) {
    const { cap, kind, name } = account;
    const room = cap
      ? Math.floor((cap.micros - balances.spent(account, at)[cap.per]) / micros)
      : calls;
    if (room < paid.calls) paid = { calls: room, reason: `over the spend cap of ${kind} ${name}` };
  }
  balances.add({ accounts, at, micros: paid.calls * micros });
  return paid;
}
