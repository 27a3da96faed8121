// What someone who does not manage the settings may see of connectors, and do with their own.
import type { Connector, Scope } from '../connectors/model.ts';
import { parseServerUrl } from '../connectors/server-url.ts';
import { rowOrNotFound } from '../organization/draft.ts';
import type { Snapshot } from '../organization/snapshot.ts';
import type { Trust } from '../outbound/address.ts';
import { Problem } from '../problem.ts';
import type { Tool } from '../tools/model.ts';
import type { Review } from '../tools/review.ts';
import { holds, type Principal } from './model.ts';
import { forbidden, type Holder, holdsOver, maySeeTeam } from './permissions.ts';

const MAX_PERSONAL_CONNECTORS = 50;

export function managesSettings(principal: Principal): boolean {
  return holds(principal, 'organization.settings.manage');
}

export function maySeeConnector(principal: Principal, connector: Connector): boolean {
  const { scope } = connector;
  if (scope.kind === 'personal') return managesConnector(principal, connector);
  return scope.kind === 'organization' || maySeeTeam(principal, scope.team);
}

export function maySeeTool(snapshot: Snapshot, principal: Principal, tool: Tool): boolean {
  const connector = snapshot.connectors.get(tool.connector);
  return connector !== undefined && maySeeConnector(principal, connector);
}

/** With that come its diagnostics. */
export function managesConnector(holder: Holder, { scope }: Connector): boolean {
  const owner = scope.kind === 'personal' ? scope.owner : undefined;
  return holdsOver(holder, 'connectors.manage', { owner });
}

export function managedConnector(
  snapshot: Snapshot,
  principal: Principal,
  name: string,
): Connector {
  const connector = rowOrNotFound(snapshot, 'connectors', name);
  if (managesConnector(principal, connector)) return connector;
  throw maySeeConnector(principal, connector)
    ? adminsOnly('manage a shared connector')
    : Problem.notFound('connector', name);
}

export function trustOf(principal: Principal): Trust {
  return managesSettings(principal) ? 'admin' : 'public';
}

export function adminsOnly(what: string): Problem {
  return forbidden(`Only someone with the permission organization.settings.manage may ${what}.`);
}

/** @param url none for a local server */
export function checkAddition(
  snapshot: Snapshot,
  principal: Principal,
  { scope, url, tools = [] }: { scope: Scope['kind']; url?: string; tools?: Review[] },
): void {
  if (managesSettings(principal)) return;
  if (url === undefined) throw adminsOnly('add a local server, because it runs code');
  if (scope !== 'personal') throw adminsOnly('add a shared connector; use the scope "personal"');
  if (snapshot.connectorsByOwner.all(principal.id).length >= MAX_PERSONAL_CONNECTORS) {
    throw Problem.conflict(
      'too_many_connectors',
      `You have ${MAX_PERSONAL_CONNECTORS} personal connectors, which is the most. Remove one first.`,
    );
  }
  checkHost(snapshot, url);
  for (const review of tools) checkReview(principal, undefined, review);
}

/** A second way to a shared server would get around what the admins decided about its tools. */
export function checkHost(snapshot: Snapshot, url: string): void {
  const host = hostOf(url);
  const isShared = snapshot.connectors
    .all()
    .some(
      ({ scope, connection }) =>
        scope.kind !== 'personal' && connection && hostOf(connection.url) === host,
    );
  if (!isShared) return;
  throw Problem.conflict(
    'host_is_shared',
    `A shared connector already reaches ${host}. Ask an admin to allow it for your team.`,
  );
}

/** An owner ticks what the server offered at first, and may switch that off and on again. */
export function checkReview(principal: Principal, tool: Tool | undefined, review: Review): void {
  if (managesSettings(principal)) return;
  if (review.classification ?? review.actionType ?? review.approval ?? review.autoExecute)
    throw adminsOnly('classify a tool, waive its approval or let it run inside model calls');
  if (tool && review.state === 'approved' && isLaterChange(tool))
    throw adminsOnly(`approve "${tool.name}", which the server added or changed later`);
}

export function isLaterChange({ declaration, discovered, changedAt }: Tool): boolean {
  return declaration ? declaration.hash !== discovered?.hash : changedAt !== undefined;
}

function hostOf(url: string): string {
  return parseServerUrl(url).host.replace(/\.(?=:\d+$|$)/, '');
}
