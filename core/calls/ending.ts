// Every way in which a call can end: what the agent is told, and what the record says.
import type { JsonObject } from '../json/value.ts';
import { type Answer, RPC_CODE, rpcError } from '../protocol/messages.ts';
import type { Outcome } from '../records/model.ts';

/** Sent as JSON-RPC errors. */
export type RefusalCode =
  | 'unknown_tool'
  | 'rule_blocked'
  | 'authority_denied'
  | 'rate_limited'
  | 'spend_cap_exceeded'
  | 'price_unknown'
  | 'upstream_unavailable'
  | 'upstream_timeout'
  | 'upstream_unauthorized'
  | 'result_too_large'
  | 'outcome_unknown'
  | 'gateway_unavailable';

/** Sent as tool results, because the model can act on them. */
export type DecisionCode =
  | 'invalid_arguments'
  | 'credential_required'
  | 'approval_pending'
  | 'approval_denied'
  | 'approval_expired'
  | 'approval_void';

export interface Ending {
  answer: Answer;
  outcome: Outcome;
  errorCode?: RefusalCode | DecisionCode | 'upstream_error' | 'tool_error' | 'cancelled';
  /** For the record. It never holds text from an agent or a server. */
  reason?: string;
}

interface RefusalDetails extends Partial<Pick<Ending, 'outcome' | 'reason'>> {
  /** For a program to act on, beside the code. */
  data?: JsonObject;
}

export function refusal(
  code: RefusalCode,
  message: string,
  { outcome = 'rejected', reason = message, data }: RefusalDetails = {},
): Ending {
  const rpcCode = code === 'unknown_tool' ? RPC_CODE.invalidParams : RPC_CODE.internal;
  return {
    answer: rpcError(rpcCode, message, { code, ...data }),
    outcome,
    errorCode: code,
    reason,
  };
}

export function decision(
  code: DecisionCode,
  text: string,
  { approvalId, reason }: { approvalId?: string; reason: string },
): Ending {
  const result = {
    content: [{ type: 'text', text }],
    isError: true,
    _meta: { 'sluice/decision': { code, approval_id: approvalId } },
  };
  return {
    answer: { result },
    outcome: code === 'approval_pending' ? 'pending' : 'rejected',
    errorCode: code,
    reason,
  };
}

export function outcomeUnknown(cause: string): Ending {
  const message = `The call was sent, and Sluice cannot tell whether it ran. Check before you send it again. ${cause}`;
  return refusal('outcome_unknown', message, { outcome: 'unknown', reason: cause });
}

export function gatewayUnavailable(reason: string, outcome: Outcome = 'rejected'): Ending {
  return refusal(
    'gateway_unavailable',
    'Sluice cannot serve calls at the moment. Try again shortly.',
    { outcome, reason },
  );
}

/** The ending of a call that the server answered. */
export function answered(answer: Answer): Ending {
  if (answer.error) {
    return {
      answer,
      outcome: 'failed',
      errorCode: 'upstream_error',
      reason: `The server answered with JSON-RPC error ${answer.error.code}.`,
    };
  }
  if (answer.result.isError !== true) return { answer, outcome: 'succeeded' };
  return {
    answer,
    outcome: 'failed',
    errorCode: 'tool_error',
    reason: 'The tool reported an error.',
  };
}
