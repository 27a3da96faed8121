import { hostname } from 'node:os';
import { type Model, Schema } from 'mongoose';
import type { Database } from '../storage/database.ts';

export const CHANNELS = [
  'session',
  'api_token',
  'admin_token',
  'command',
  'file',
  'identity_provider',
  'sluice',
  'stranger',
] as const;

export const TRAIL_OUTCOMES = ['done', 'failed', 'refused', 'unknown'] as const;

export type TrailOutcome = (typeof TRAIL_OUTCOMES)[number];

export interface Actor {
  via: (typeof CHANNELS)[number];
  /** As it was at the time, so that the entry still reads after they are removed. */
  name: string;
  person?: string;
  /** People choose their own name, but not their address. */
  email?: string;
  tokenName?: string;
  address?: string;
}

/** Whoever runs this process, as far as the machine can say. */
export function operator(via: 'command' | 'file'): Actor {
  return { via, name: `${process.env.USER ?? 'The operator'} on ${hostname()}` };
}

/** One field of one thing. A side that is left out had no value. */
export interface FieldChange {
  field: string;
  /** As JSON text, because a stored key may hold any character. */
  before?: string;
  after?: string;
}

export interface Change {
  kind: string;
  id: string;
  /** What people call it, which for most things is its id. */
  name: string;
  type: 'created' | 'changed' | 'removed';
  fields: FieldChange[];
}

/** One administrative act, or one run of like refusals. */
export interface TrailEntry {
  _id: string;
  at: Date;
  actor: Actor;
  /** A route of the API, a command, or the kind of refusal. */
  action: string;
  summary: string;
  /** What it was aimed at, as the actor named it. */
  target?: string;
  /** `unknown` while it is under way, and for good if its process died. */
  outcome: TrailOutcome;
  reason?: string;
  changes: Change[];
  /** How many refusals it stands for. */
  count?: number;
  /** Only refusals expire. */
  expiresAt?: Date;
}

const entrySchema = new Schema<TrailEntry>(
  {
    _id: String,
    at: Date,
    actor: Schema.Types.Mixed,
    action: String,
    summary: String,
    target: String,
    outcome: String,
    reason: String,
    changes: [Schema.Types.Mixed],
    count: Number,
    expiresAt: { type: Date, expires: 0 },
  },
  { versionKey: false },
)
  .index({ 'actor.person': 1, _id: -1 })
  .index({ outcome: 1, _id: -1 })
  .index({ 'changes.kind': 1, _id: -1 })
  .index({ 'changes.name': 1, _id: -1 })
  .index({ 'actor.via': 1, _id: -1 });

export function trailModel(database: Database): Model<TrailEntry> {
  return database.model('TrailEntry', entrySchema, 'trail');
}
