// An index for every filter would slow every call. So the roll-ups give a list its total, and say
// under which agents, resources and outcomes, which do have an index, its records are.
import type { QueryFilter } from 'mongoose';
import {
  admitsCaller,
  admitsResource,
  admitsResult,
  type RecordFilter,
} from '../records/filter.ts';
import type { CallRecord } from '../records/model.ts';
import { idFloor, timeOfId } from '../storage/ids.ts';
import { EXACT_TOTAL_UP_TO, type PageRequest } from '../storage/paging.ts';
import type { Rollups } from './rollups.ts';
import { OTHER_RESOURCES, Rows } from './sheet.ts';

/** The latest time that an id can hold. */
const END_OF_TIME = 16 ** 12 - 1;
/** MongoDB merges this many scans of an index in order, and would sort the records of more. */
const MOST_SCANS = 200;

export interface Survey {
  total: number;
  /** Holds of every record on the page. */
  whereabouts: QueryFilter<CallRecord>;
}

/** Whether one index finds and counts the records without reading any other. */
export function isIndexed({
  since: _since,
  until: _until,
  reach,
  ...given
}: RecordFilter): boolean {
  if (given.approvalId !== undefined || given.runId !== undefined) return true;
  const { agent, resource, outcome, ...others } = given;
  const isGiven = (value: unknown) => value !== undefined;
  return (
    reach === 'organization' &&
    outcome !== 'succeeded' &&
    [agent, resource, outcome].filter(isGiven).length <= 1 &&
    !Object.values(others).some(isGiven)
  );
}

/** @returns nothing if the roll-ups had no room for a name that the filter asks about */
export async function survey(
  rollups: Rollups,
  filter: RecordFilter,
  { limit, cursor }: PageRequest,
): Promise<Survey | undefined> {
  const from = Math.max(0, filter.since?.getTime() ?? 0);
  const period = { from, to: filter.until?.getTime() ?? END_OF_TIME };
  const pageStart = cursor ? timeOfId(cursor) : Infinity;
  const asksByName = filter.resource !== undefined || filter.connector !== undefined;
  const found = {
    agent: new Set<string>(),
    resource: new Set<string>(),
    outcome: new Set<string>(),
  };
  const seen = { total: 0, pastCursor: 0, from: END_OF_TIME, to: 0 };

  for await (const sheet of rollups.read(period)) {
    if (asksByName && sheet.resources.includes(OTHER_RESOURCES)) return undefined;
    const agents = sheet.callers.map((caller) => admitsCaller(filter, caller) && caller.agent);
    const resources = sheet.resources.map((name) => admitsResource(filter, name) && name);
    const outcomes = sheet.results.map((result) => admitsResult(filter, result) && result.outcome);
    let calls = 0;
    for (const row = new Rows(sheet); row.next();) {
      const agent = agents[row.caller];
      const resource = resources[row.resource];
      const outcome = outcomes[row.result];
      if (!agent || typeof resource !== 'string' || !outcome) continue;
      calls += row.calls;
      found.agent.add(agent);
      found.resource.add(resource);
      found.outcome.add(outcome);
    }
    if (calls === 0) continue;
    seen.total += calls;
    seen.from = Math.min(seen.from, sheet.from);
    seen.to = Math.max(seen.to, sheet.to);
    if (sheet.isStored && sheet.to <= pageStart) seen.pastCursor += calls;
    if (seen.total >= EXACT_TOTAL_UP_TO && seen.pastCursor > limit) break;
  }

  const listed = Object.entries(found)
    .filter(([, values]) => values.size <= MOST_SCANS && !values.has(OTHER_RESOURCES))
    .map(([field, values]) => [field, { $in: [...values] }] as const);
  return {
    total: Math.min(seen.total, EXACT_TOTAL_UP_TO),
    whereabouts: {
      ...Object.fromEntries(listed),
      _id: { $gte: idFloor(seen.from), $lt: idFloor(seen.to) },
    },
  };
}
