// A person calls a tool as an agent, from the console. The call is as real as the agent's own.
import type { Agent } from '../access/model.ts';
import { findApproval } from '../approvals/decide.ts';
import { endingPayload, isOpen } from '../approvals/model.ts';
import { WAIT_TOOL_NAME } from '../approvals/wait-tool.ts';
import { unattendedChannel } from '../calls/call.ts';
import type { Ending } from '../calls/ending.ts';
import { withHelp } from '../calls/help.ts';
import { runCall } from '../calls/pipeline.ts';
import { type Json, objectOrEmpty, textOrNothing } from '../json/value.ts';
import type { Snapshot } from '../organization/snapshot.ts';
import { agentInReach, checkControl } from '../people/agents.ts';
import type { Principal } from '../people/model.ts';
import { forbidden } from '../people/permissions.ts';
import { Problem } from '../problem.ts';
import type { Services } from '../services.ts';
import { newId } from '../storage/ids.ts';
import { toolId } from '../tools/model.ts';

export interface Try {
  requestId: string;
  approvalId?: string;
  /** Nothing while its approval is open. */
  ending?: Ending;
}

/**
 * For an agent that is in reach. Whoever manages a team's agent could make another like it, and
 * hold that one's key. A personal agent calls with its owner's connectors and accounts, so it is
 * theirs alone to try.
 */
export function mayTryAs(principal: Principal, { owner }: Agent): boolean {
  return owner === undefined || owner === principal.id;
}

function agentToTry(snapshot: Snapshot, principal: Principal, name: string): Agent {
  const agent = agentInReach(snapshot, principal, name);
  if (!mayTryAs(principal, agent))
    throw forbidden('A personal agent acts as its owner, so only they may try a tool as it.');
  checkControl(snapshot, principal, agent);
  return agent;
}

export async function tryTool(
  services: Services,
  principal: Principal,
  asked: { agent: string; connector: string; tool: string; arguments: Json },
): Promise<Try> {
  const agent = agentToTry(services.organization.snapshot, principal, asked.agent);
  // It would hand over the results of the agent's own calls.
  if (asked.tool === WAIT_TOOL_NAME) throw Problem.invalid(`${WAIT_TOOL_NAME} cannot be tried.`);

  const requestId = newId();
  const ending = await runCall(
    services,
    {
      agent,
      bridge: asked.connector,
      method: 'tools/call',
      params: { name: asked.tool, arguments: asked.arguments },
      // Nobody holds the line for an approval, however long the agent would.
      channel: { ...unattendedChannel(), deserted: AbortSignal.abort() },
    },
    { _id: requestId, door: 'console', triedBy: { id: principal.id, name: principal.name } },
  );
  const { outcome, errorCode } = ending;
  const tool = toolId(asked.connector, asked.tool);
  const facts = { agent: agent.id, tool, outcome, errorCode, request: requestId };
  services.trail.describe('tries', requestId, undefined, facts, `${tool} as ${agent.id}`);

  if (errorCode !== 'approval_pending') return { requestId, ending };
  const decision = objectOrEmpty(objectOrEmpty(ending.answer.result?._meta)['sluice/decision']);
  return { requestId, approvalId: textOrNothing(decision.approval_id) };
}

/** What became of a try that waited for approval. Only whoever tried it may know. */
export async function followTry(
  services: Services,
  principal: Principal,
  agentName: string,
  approvalId: string,
): Promise<Try> {
  const agent = agentToTry(services.organization.snapshot, principal, agentName);
  const approval = await findApproval(services, approvalId);
  const { record } = approval;
  if (record.triedBy?.id !== principal.id || approval.agentUid !== agent.uid)
    throw Problem.notFound('approval', approvalId);

  const tried = { requestId: record._id, approvalId };
  if (isOpen(approval)) return tried;
  const stored = await services.payloads.read(endingPayload(approvalId, approval.status));
  if (!stored) throw Problem.notFound('approval', approvalId);
  const ending = withHelp(stored as unknown as Ending, record, services.settings.publicUrl);
  return { ...tried, ending };
}
