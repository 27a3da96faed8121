import { Schema } from 'mongoose';
import type { ClientTraits } from '../calls/call.ts';
import type { JsonObject } from '../json/value.ts';
import type { CallRecord, Intent } from '../records/model.ts';
import type { ActionType } from '../tools/model.ts';

export const APPROVAL_STATUSES = [
  'pending',
  'approved',
  'executed',
  'denied',
  'expired',
  'void',
  'unknown',
] as const;

export type ApprovalStatus = (typeof APPROVAL_STATUSES)[number];
export type FinalStatus = Exclude<ApprovalStatus, 'pending' | 'approved'>;

export interface Decision {
  by: string;
  byName: string;
  /** Who else could hold the giver's account at the time. A later reset does not change that. */
  sponsors?: string[];
  at: Date;
  note?: string;
  /** Whether the agent was given the note. */
  sharesNote?: boolean;
}

/** A request for a person's consent to one call. Its arguments and outcome are sealed payloads. */
export interface Approval {
  _id: string;
  status: ApprovalStatus;
  /** The call's record as it stood when it was asked. It says who asked for what, and when. */
  record: CallRecord;
  agentUid: string;
  connector: string;
  connectorUid: string;
  tool: string;
  toolHash: string;
  actionType: ActionType;
  argumentsBytes: number;
  /** Of what the call holds besides the tool's name and its arguments. */
  otherParamsBytes: number;
  /** The argument rules that the stored arguments have already been through. */
  ruleDigests: string[];
  /** The same for the same agent, tool definition and arguments. */
  fingerprint: string;
  /** The fingerprint again, for as long as the same call sent again should join this request. */
  joinKey?: string;
  identicalRanAt?: Date;
  expiresAt: Date;
  /** Kept a little ahead of now by whichever process holds the agent's call open. */
  waitingUntil?: Date;
  /** What the client that asked can be asked, and wants to be told, when the call runs. */
  client?: ClientTraits;
  /** The server's open questions, each a sealed payload. */
  questions?: string[];
  /** How many people the declaration asked for when the call was made. */
  approversAsked: number;
  /** The approvals given so far. Once they are enough, only those that counted stay. */
  consents: Decision[];
  /** The denial, or the approval that completed it. */
  decision?: Decision;
  /** Set by the one process that may dispatch. */
  claim?: Intent;
  /** How many claims were given up unused. One that arrives after that no longer matches. */
  withdrawals?: number;
  /** Set by a restore: it was unfinished in the backup, so it may have run since. */
  restoredAt?: Date;
  settledAt?: Date;
  reason?: string;
  /** Set with each decision, until the workflow has been told to look. */
  workflowOwed?: true;
}

export const approvalSchema = new Schema<Approval>(
  {
    _id: String,
    status: String,
    record: Schema.Types.Mixed,
    agentUid: String,
    connector: String,
    connectorUid: String,
    tool: String,
    toolHash: String,
    actionType: String,
    argumentsBytes: Number,
    otherParamsBytes: Number,
    ruleDigests: [String],
    fingerprint: { type: String, index: true },
    joinKey: { type: String, unique: true, sparse: true },
    identicalRanAt: Date,
    expiresAt: Date,
    waitingUntil: Date,
    client: Schema.Types.Mixed,
    questions: { type: [String], default: undefined },
    approversAsked: Number,
    consents: [Schema.Types.Mixed],
    decision: Schema.Types.Mixed,
    claim: Schema.Types.Mixed,
    withdrawals: Number,
    restoredAt: Date,
    settledAt: Date,
    reason: String,
    workflowOwed: { type: Boolean, index: true, sparse: true },
  },
  { versionKey: false },
)
  .index({ status: 1, _id: -1 })
  .index({ 'record.team': 1, status: 1, _id: -1 })
  .index({ 'record.agent': 1, _id: -1 })
  .index({ agentUid: 1, expiresAt: 1 }, { partialFilterExpression: { status: 'pending' } });

export function isOpen({ status }: Approval): boolean {
  return status === 'pending' || status === 'approved';
}

/** What the server is sent besides the tool's name and its arguments, such as `_meta`. */
export function otherParams({
  name: _name,
  arguments: _arguments,
  ...rest
}: JsonObject): JsonObject {
  return rest;
}

export function paramsPayload(approvalId: string): string {
  return `approval/${approvalId}/params`;
}

export function questionPayload(approvalId: string, questionId: string): string {
  return `approval/${approvalId}/question/${questionId}`;
}

/** An outcome that was unknown may yet become known, so each status has its own. */
export function endingPayload(approvalId: string, status: ApprovalStatus): string {
  return `approval/${approvalId}/${status}`;
}
