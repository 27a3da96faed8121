// One filter, as MongoDB applies it to records and as it applies to their counts.
import type { QueryFilter } from 'mongoose';
import { connectorOf, connectorResource, toolResource } from '../access/resources.ts';
import { isWithin, type Reach, reachFilter } from '../people/permissions.ts';
import { idFloor } from '../storage/ids.ts';
import type { CallRecord, Outcome } from './model.ts';

export interface RecordFilter {
  agent?: string;
  team?: string;
  connector?: string;
  resource?: string;
  outcome?: Outcome;
  errorCode?: string;
  approvalId?: string;
  runId?: string;
  since?: Date;
  until?: Date;
  reach: Reach;
}

export function queryOf(filter: RecordFilter): QueryFilter<CallRecord> {
  const { connector, since, until, reach, ...equal } = filter;
  const clauses = [
    Object.fromEntries(Object.entries(equal).filter(([, value]) => value !== undefined)),
    reachFilter(reach),
    connector === undefined ? {} : { $or: resourcesOf(connector) },
    since ? { _id: { $gte: idFloor(since.getTime()) } } : {},
    until ? { _id: { $lt: idFloor(until.getTime()) } } : {},
  ];
  return { $and: clauses };
}

function resourcesOf(connector: string): object[] {
  const tools = toolResource(connector);
  // "0" is the character after "/".
  return [
    { resource: { $in: [connectorResource(connector), tools] } },
    { resource: { $gte: `${tools}/`, $lt: `${tools}0` } },
  ];
}

export function admitsCaller(
  { agent, team, reach }: RecordFilter,
  caller: Pick<CallRecord, 'agent' | 'team' | 'owner'>,
): boolean {
  return isAnyOr(agent, caller.agent) && isAnyOr(team, caller.team) && isWithin(reach, caller);
}

export function admitsResource(filter: RecordFilter, resource: string): boolean {
  const { connector } = filter;
  return (
    isAnyOr(filter.resource, resource) &&
    (connector === undefined || connector === connectorOf(resource))
  );
}

export function admitsResult(
  { outcome, errorCode }: RecordFilter,
  result: Pick<CallRecord, 'outcome' | 'errorCode'>,
): boolean {
  return isAnyOr(outcome, result.outcome) && isAnyOr(errorCode, result.errorCode);
}

function isAnyOr(wanted: string | undefined, value: string | undefined): boolean {
  return wanted === undefined || wanted === value;
}
