// The caller never sees the calls that Sluice made for the model, so its next request lacks them.
// The calls that it was handed bear their run's id, and by that the whole turn is put back.
import type { Agent } from '../access/model.ts';
import { type Json, type JsonObject, objectOrEmpty } from '../json/value.ts';
import type { Dialect, ModelCall } from './dialects/dialect.ts';
import { RESPONSE_ID_PREFIX } from './dialects/responses-relay.ts';
import { ModelError, NO_RETRY } from './error.ts';
import type { Progress, Run } from './run.ts';
import type { Runs } from './runs.ts';

const MARKED_ID = /^call_([0-9a-f]{24})_(\d{1,4})$/;
/** Of a longer conversation, the oldest turns stay as the caller has them. */
const MAX_RESTORED_TURNS = 200;

interface Mark {
  runId: string;
  number: number;
}

/** The calls for the caller, marked if the run holds anything that the caller cannot send back. */
export function handedBack({ id, progress: { calls, end } }: Run): ModelCall[] {
  const forCaller = end?.forCaller ?? [];
  if (calls.length === 0) return forCaller;
  return forCaller.map((call, number) => ({ ...call, id: `call_${id}_${number}` }));
}

/** The request with the conversation as the model had it. It reads nothing if nothing is missing. */
export async function withWholeHistory(
  runs: Runs,
  agent: Agent,
  dialect: Dialect,
  given: JsonObject,
): Promise<JsonObject> {
  const { previous_response_id: previousId, ...request } = given;
  const previous =
    dialect.path === 'responses' && previousId
      ? await previousRun(runs, agent, previousId)
      : undefined;
  const items = dialect.historyOf(given);
  const marks = items.map((item) => markOf(dialect, item));
  const runIds = [...new Set(marks.flatMap((mark) => mark?.runId ?? []))];
  if (!previous && runIds.length === 0) return given;

  const turns =
    runIds.length > 0
      ? await runs.finalProgress(agent, runIds.slice(-MAX_RESTORED_TURNS))
      : new Map<string, Progress>();
  // Without the turn that is being answered, the model would ask for its tools a second time.
  const answered = marks.at(-1);
  if (answered && !turns.get(answered.runId)) throw ModelError.noSuchRun(dialect.historyField);

  const earlier = previous
    ? [...dialect.historyOf(previous.start.request), ...previous.progress.turn]
    : [];
  const later = restore(dialect, items, marks, turns, previous?.id);
  return { ...request, [dialect.historyField]: [...earlier, ...later] };
}

function restore(
  dialect: Dialect,
  items: Json[],
  marks: (Mark | undefined)[],
  turns: Map<string, Progress>,
  presentId: string | undefined,
): Json[] {
  const present = new Set([presentId]);
  const restored: Json[] = [];
  for (const [position, item] of items.entries()) {
    const mark = marks[position];
    const progress = mark && turns.get(mark.runId);
    const call = mark && progress?.end?.forCaller[mark.number];
    if (!call) {
      restored.push(item);
      continue;
    }
    if (!present.has(mark.runId)) {
      present.add(mark.runId);
      // The caller's copy of the turn gives way to the whole one.
      let room = progress.turn.length;
      while (room-- > 0 && dialect.leadsToCall(objectOrEmpty(restored.at(-1)))) restored.pop();
      restored.push(...progress.turn);
    }
    const result = dialect.readdressed(objectOrEmpty(item), call.id);
    if (result) restored.push(result);
  }
  return restored;
}

function markOf(dialect: Dialect, item: Json): Mark | undefined {
  const [id = ''] = dialect.callIdsIn(objectOrEmpty(item));
  const [, runId, number] = MARKED_ID.exec(id) ?? [];
  return runId ? { runId, number: Number(number) } : undefined;
}

async function previousRun(runs: Runs, agent: Agent, responseId: Json): Promise<Run> {
  const param = 'previous_response_id';
  const isOurs = typeof responseId === 'string' && responseId.startsWith(RESPONSE_ID_PREFIX);
  const run = isOurs && (await runs.ended(agent, responseId.slice(RESPONSE_ID_PREFIX.length)));
  if (run === 'not yet') {
    const message = 'That response is not finished. Go on with governed_tools: {resume: run_id}.';
    throw new ModelError(409, 'run_not_finished', message, { param, headers: NO_RETRY });
  }
  if (!run || run.start.path !== 'responses') throw ModelError.noSuchRun(param);
  return run;
}
