import type { Step } from '../call.ts';
import { gatewayUnavailable, refusal } from '../ending.ts';
import { unreadiness } from '../readiness.ts';
import { requestedResource } from './resolve.ts';

export const checkReadiness: Step = (call, services) => {
  const reason = unreadiness(services);
  if (!reason) return undefined;
  call.record.resource ||= requestedResource(call, services.organization.snapshot);
  return gatewayUnavailable(reason);
};

/** The door checked the key. It may have been revoked since, while a body or a person was slow. */
export const authenticate: Step = (call, { organization: { snapshot } }) => {
  const agent = snapshot.agents.get(call.request.agent.id);
  if (agent?.uid !== call.request.agent.uid) {
    call.record.resource ||= requestedResource(call, snapshot);
    return refusal('authority_denied', "The agent's key was revoked.");
  }
  call.agent = agent;
  return undefined;
};
