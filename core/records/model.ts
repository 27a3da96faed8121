import { type Model, Schema } from 'mongoose';
import type { RuleAction } from '../rules/model.ts';
import type { Database } from '../storage/database.ts';

export const OUTCOMES = ['succeeded', 'rejected', 'failed', 'pending', 'unknown'] as const;
export const DOORS = ['mcp', 'bridge', 'model', 'console'] as const;

export type Outcome = (typeof OUTCOMES)[number];
type Door = (typeof DOORS)[number];

/** A dispatch that has not reported back. It is overdue once its process is gone or its time is up. */
export interface Intent {
  process: string;
  dueAt: Date;
}

/** One call. It holds no argument and no result. */
export interface CallRecord {
  _id: string;
  at: Date;
  door: Door;
  method: string;
  agent: string;
  team: string;
  /** The person whose personal agent it was, who may read the record. */
  owner?: string;
  /** The person who made the call from the console, in the agent's name. */
  triedBy?: { id: string; name: string };
  resource: string;
  outcome: Outcome;
  errorCode?: string;
  /** Sluice's own words for people, which may say more than the agent was told. */
  reason?: string;
  rule?: string;
  ruleAction?: RuleAction;
  approvalId?: string;
  /** The tool's price when the call was made, if it had one. */
  priceMicros?: number;
  /** Set only for what was charged. */
  costMicros?: number;
  durationMs?: number;
  /** Shared by the rounds and tool calls of one model call with governed tools. */
  runId?: string;
  /** The model round that it is, or that asked for it. */
  round?: number;
  /** Of a model round. */
  tokens?: { input: number; output: number; estimated?: true };
  /** Its arguments and result are kept, encrypted, apart from it. */
  captured?: true;
  intent?: Intent;
}

const onlyWith = (field: string) => ({ partialFilterExpression: { [field]: { $exists: true } } });

// Every index slows every call, so the first five cover only the records that they find. Ids ascend
// because MongoDB appends more cheaply than it prepends, and reads backwards as well.
const recordSchema = new Schema<CallRecord>(
  {
    _id: String,
    at: Date,
    door: String,
    method: String,
    agent: String,
    team: String,
    owner: String,
    triedBy: Schema.Types.Mixed,
    resource: String,
    outcome: String,
    errorCode: String,
    reason: String,
    rule: String,
    ruleAction: String,
    approvalId: String,
    priceMicros: Number,
    costMicros: Number,
    durationMs: Number,
    runId: String,
    round: Number,
    tokens: Schema.Types.Mixed,
    captured: Boolean,
    intent: Schema.Types.Mixed,
  },
  { versionKey: false },
)
  .index(
    { outcome: 1, _id: 1 },
    {
      partialFilterExpression: {
        outcome: { $in: OUTCOMES.filter((outcome) => outcome !== 'succeeded') },
      },
    },
  )
  .index({ 'intent.dueAt': 1 }, onlyWith('intent.dueAt'))
  .index({ approvalId: 1 }, onlyWith('approvalId'))
  .index({ owner: 1, _id: 1 }, onlyWith('owner'))
  .index({ runId: 1 }, onlyWith('runId'))
  .index({ agent: 1, _id: 1 })
  .index({ resource: 1, _id: 1 });

export const RECORDS_COLLECTION = 'requests';

export function recordModel(database: Database): Model<CallRecord> {
  return database.model('CallRecord', recordSchema, RECORDS_COLLECTION);
}
