import type { Call } from '../calls/call.ts';
import { type Ending, refusal } from '../calls/ending.ts';
import { canonicalJson } from '../json/canonical.ts';
import { argumentRuleDigests } from '../rules/rulebook.ts';
import type { Services } from '../services.ts';
import { inTransaction, isDuplicateKey } from '../storage/database.ts';
import { newId } from '../storage/ids.ts';
import { approversOf, type MatchedTool } from '../tools/model.ts';
import { type Approval, otherParams, paramsPayload } from './model.ts';
import { tellWorkflowSoon } from './nudge.ts';
import { expireIfDue } from './settle.ts';

/** Only a hint: nobody knows when a person will decide. */
const RETRY_AFTER_SECONDS = 60;

/**
 * Stores a request for approval, or finds the one that the same call already made.
 * @returns a refusal if the agent has too many waiting
 */
export async function askForApproval(
  services: Services,
  call: Call,
  tool: MatchedTool,
): Promise<Approval | Ending> {
  const { approvals, organization, settings, vault } = services;
  const args = canonicalJson(call.arguments);
  const others = otherParams(call.params);
  // A client may put a new trace id in `_meta` each time that it sends the same call.
  const { _meta, ...unknownParams } = others;
  // Before the first await, while the rules are still those that the call went through.
  const ruleDigests = argumentRuleDigests(organization.snapshot, call.target);
  // Keyed, so that the database alone cannot confirm a guess at the arguments.
  const fingerprint = vault.sign(
    'approval',
    [
      call.agent.uid,
      call.target.connector.uid,
      tool.declaration.hash,
      args,
      canonicalJson(unknownParams),
    ].join(' '),
  );
  // A person's try and the agent's own call must not collect each other's outcome.
  const joinKey = call.record.triedBy ? call.record._id : fingerprint;

  for (;;) {
    const found = await approvals.joinable(joinKey);
    if (!found) {
      const created = await approvals.inTurn(call.agent.uid, () =>
        create(services, call, tool, {
          fingerprint,
          joinKey,
          argumentsBytes: Buffer.byteLength(args),
          otherParamsBytes: Buffer.byteLength(JSON.stringify(others)),
          ruleDigests,
        }),
      );
      if (created) return created;
      continue;
    }
    const approval = await expireIfDue(services, found);
    const settledMs = approval.settledAt ? Date.now() - approval.settledAt.getTime() : 0;
    if (settledMs <= settings.approvalCollectMs) return approval;
    await approvals.updateIf(approval._id, {}, { $unset: { joinKey: 1 } });
  }
}

/** @returns nothing if the same call got there first */
async function create(
  services: Services,
  call: Call,
  tool: MatchedTool,
  identity: Required<
    Pick<
      Approval,
      'fingerprint' | 'joinKey' | 'argumentsBytes' | 'otherParamsBytes' | 'ruleDigests'
    >
  >,
): Promise<Approval | Ending | undefined> {
  const { approvals, database, payloads, recorder, settings } = services;
  if (await approvals.joinable(identity.joinKey)) return undefined;
  const most = settings.pendingApprovalsPerAgent;
  if ((await approvals.countOfAgent(call.agent.uid, { $gt: new Date() }, most)) >= most) {
    return refusal(
      'rate_limited',
      `This agent already has ${most} calls waiting for approval, which is its limit. Try again when some have been decided.`,
      { data: { retry_after_s: RETRY_AFTER_SECONDS } },
    );
  }

  const { dialogue } = call.request.channel;
  const _id = newId();
  const approval: Approval = {
    _id,
    status: 'pending',
    record: { ...call.record, approvalId: _id },
    agentUid: call.agent.uid,
    connector: tool.connector,
    connectorUid: call.target.connector.uid,
    tool: tool.name,
    toolHash: tool.declaration.hash,
    actionType: tool.declaration.actionType,
    ...identity,
    approversAsked: approversOf(tool.declaration),
    consents: [],
    client: dialogue && { capabilities: dialogue.capabilities, logLevel: dialogue.logLevel },
    identicalRanAt: await approvals.lastRunOf(identity.fingerprint),
    expiresAt: new Date(Date.now() + settings.approvalExpiryMs),
    workflowOwed: true,
  };
  try {
    await inTransaction(database, async (session) => {
      await approvals.insert(approval, session);
      await payloads.write(paramsPayload(_id), call.params, session);
      await recorder.writeIn(session, { ...approval.record, errorCode: 'approval_pending' });
    });
  } catch (error) {
    if (isDuplicateKey(error)) return undefined;
    // The request may be stored all the same, and run. The refusal must not replace its record.
    call.record._id = newId();
    throw error;
  }
  tellWorkflowSoon(services, approval);
  return approval;
}
