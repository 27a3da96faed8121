// One model call, from its request to its answer. All of it is JSON, so that it can be stored.
import { withPlainNumbers } from '../json/transform.ts';
import { isObject, type Json, type JsonObject } from '../json/value.ts';
import type { Outcome } from '../records/model.ts';
import type { Dialect, ModelCall } from './dialects/dialect.ts';

export const MAX_CONVERSATION_BYTES = 64 * 1024 * 1024;

/** Lists of resource ids, expanded afresh for each round. */
export type Governed = { attach: string[]; autoExecute: string[]; maxRounds: number };

/** What never changes in a run. */
export type Start = {
  path: Dialect['path'];
  model: string;
  /** With its whole conversation as the provider knows it, and nothing about streaming. */
  request: JsonObject;
  governed?: Governed;
};

/** A call that Sluice makes for the model. */
export type ToolCall = {
  id: string;
  name: string;
  resource: string;
  round: number;
  /** Not set while it is on its way, so that one found like this after a crash may have run. */
  outcome?: Outcome;
  errorCode?: string;
  approvalId?: string;
  /** For the model. It is kept only until the round's results join the turn. */
  result?: string;
};

export type Progress = {
  rounds: number;
  /** What the run has added to the conversation. */
  turn: JsonObject[];
  usage?: JsonObject;
  /** Those whose results are in the turn. */
  calls: ToolCall[];
  /** Those of the last round, until all of them have a result. */
  open: ToolCall[];
  /** The resource ids of the request that gave no tool. */
  unavailable: string[];
  /** Set once no further round is needed. */
  end?: { status: 'completed' | 'max_rounds'; reply: JsonObject; forCaller: ModelCall[] };
};

export interface Run {
  id: string;
  start: Start;
  progress: Progress;
}

export function noProgress(): Progress {
  return { rounds: 0, turn: [], calls: [], open: [], unavailable: [] };
}

export function hasEnded({ end, open }: Progress): boolean {
  return end !== undefined && open.length === 0;
}

/** Sums every count, also those that only some providers have. */
export function addUsage(
  sum: JsonObject | undefined,
  usage: Json | undefined,
): JsonObject | undefined {
  if (!isObject(usage)) return sum;
  if (!sum) return usage;
  const added = Object.entries(usage).map(([field, more]): [string, Json | undefined] => {
    const had = Object.hasOwn(sum, field) ? sum[field] : undefined;
    if (isObject(had)) return [field, addUsage(had, more)];
    const [a, b] = [withPlainNumbers(had ?? null), withPlainNumbers(more ?? null)];
    return [field, typeof a === 'number' && typeof b === 'number' ? a + b : (more ?? had)];
  });
  return { ...sum, ...Object.fromEntries(added) };
}
