// The checks on what a server and an agent say to each other between a request and its answer.
import { hasWholeConnector, mayCall, verdictOn } from '../../access/grants.ts';
import type { Agent } from '../../access/model.ts';
import type { Connector } from '../../connectors/model.ts';
import { andThen, type Eventually } from '../../eventually.ts';
import type { JsonObject } from '../../json/value.ts';
import { usesOwnAccounts } from '../../oauth/model.ts';
import { NOTICE } from '../../protocol/messages.ts';
import { carriedCapabilities } from '../../protocol/questions.ts';
import type { Services } from '../../services.ts';
import { type Call, CONVERSATION_MS } from '../call.ts';
import { screenFromServer } from './result-rules.ts';

/** Any server may ask a person. A model's time and a list of folders take an admin's consent. */
export function capabilitiesFor(
  { allows }: Connector,
  declared: JsonObject | undefined,
): JsonObject | undefined {
  return carriedCapabilities(
    declared,
    (name) => name === 'elicitation' || !!allows?.some((allowed) => allowed === name),
  );
}

/** @returns nothing if a rule blocks it */
export function screenNotice(
  call: Call,
  services: Services,
  method: string,
  params: JsonObject,
): Eventually<JsonObject | undefined> {
  if (method !== NOTICE.log) return screenFromServer(call, services, params);
  const { level, ...entry } = params;
  const screened = screenFromServer(call, services, entry, 'error');
  return andThen(screened, (passed) => passed && { level, ...passed });
}

/** A person may take minutes to answer, and an admin may have acted meanwhile. */
export function isStillAllowed(call: Call, services: Services): boolean {
  const { agent: asker, target } = call;
  const { snapshot, isCurrent } = services.organization;
  const agent = snapshot.agents.get(asker.id);
  const connector = snapshot.connectors.get(target.connector.id);
  if (!isCurrent || agent?.uid !== asker.uid || connector?.uid !== target.connector.uid)
    return false;
  if (!keepsAccount(call, services, agent, connector)) return false;
  if (!target.tool) return hasWholeConnector(snapshot, agent, connector);
  const tool = snapshot.tools.get(target.tool.id);
  return (
    !!tool &&
    mayCall(snapshot, agent, tool) &&
    tool.declaration.hash === target.tool.declaration.hash &&
    verdictOn(agent, tool.declaration) !== 'deny'
  );
}

/** Whether the agent would still be given the account whose token the call carries. */
function keepsAccount(
  { credential: { grant } }: Call,
  { grants }: Services,
  { owner }: Agent,
  connector: Connector,
): boolean {
  const isOwn = usesOwnAccounts(connector);
  if (!grant) return !isOwn;
  const isTheirs = isOwn ? !!owner && grant.person === owner : grant.person === undefined;
  return isTheirs && grants.held(connector, grant.person)?.authorization === grant.authorization;
}

/**
 * No question reaches an agent before its call has a record.
 * @returns whether it has one
 */
export async function recordWaiting(call: Call, services: Services): Promise<boolean> {
  if (call.recordState !== 'unwritten') return true;
  call.recordState = 'written';
  // Nothing here has an effect, so the intent only lets the repair close the record after a crash.
  const dueAt = new Date(Date.now() + 2 * CONVERSATION_MS);
  const intent = { process: services.presence.processId, dueAt };
  try {
    await services.recorder.write({ ...call.record, intent }, 'added');
    return true;
  } catch (error) {
    services.log.warn({ err: error, request: call.record._id }, 'A wait could not be recorded');
    return false;
  }
}
