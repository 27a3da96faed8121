import { verdictOn } from '../../access/grants.ts';
import { askForApproval } from '../../approvals/ask.ts';
import { holdFor } from '../../approvals/hold.ts';
import type { Approval } from '../../approvals/model.ts';
import { WAIT_RESOURCE, WAIT_TOOL_NAME } from '../../approvals/wait-tool.ts';
import { objectOrEmpty, textOrNothing } from '../../json/value.ts';
import type { Services } from '../../services.ts';
import type { Call, Step } from '../call.ts';
import { decision, type Ending, refusal } from '../ending.ts';

export const requireApproval: Step = (call, services) => {
  const { connector, tool } = call.target;
  if (!tool) return undefined;
  const { approval } = call.request;
  if (approval) {
    const isAsApproved =
      approval.toolHash === tool.declaration.hash && approval.connectorUid === connector.uid;
    return isAsApproved
      ? undefined
      : refusal('unknown_tool', 'The tool is no longer the one that was asked for.');
  }
  if (verdictOn(call.agent, tool.declaration) !== 'approve') return undefined;

  return askForApproval(services, call, tool).then((asked: Approval | Ending) => {
    if ('answer' in asked) return asked;
    if (asked.record._id === call.record._id) call.recordState = 'with approval';
    // A call that joins an open request runs nothing itself, so it is recorded as a wait.
    else Object.assign(call.record, { resource: WAIT_RESOURCE, approvalId: asked._id });
    return holdFor(services, call, asked);
  });
};

/** Serves `sluice__wait_for_approval`. */
export const collectApproval: Step = (call, services) => {
  const { method, params } = call.request;
  return method === 'tools/call' && params.name === WAIT_TOOL_NAME
    ? collect(call, services)
    : undefined;
};

async function collect(call: Call, services: Services): Promise<Ending> {
  call.record.resource = WAIT_RESOURCE;
  const id = textOrNothing(objectOrEmpty(call.arguments).approval_id);
  const approval = id === undefined ? null : await services.approvals.get(id);
  // What a person tried in the agent's name is for that person alone.
  if (approval?.agentUid !== call.agent.uid || approval.record.triedBy) {
    return decision('invalid_arguments', 'This agent has no approval with that approval_id.', {
      reason: 'The agent asked for an approval that is not its own.',
    });
  }
  call.record.approvalId = approval._id;
  return holdFor(services, call, approval);
}
