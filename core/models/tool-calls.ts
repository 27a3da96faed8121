// The calls that Sluice makes for a model. Each goes through the one pipeline.
import { WAIT_TOOL_NAME } from '../approvals/wait-tool.ts';
import { unattendedChannel } from '../calls/call.ts';
import { type Ending, outcomeUnknown } from '../calls/ending.ts';
import { runCall } from '../calls/pipeline.ts';
import { parseJson } from '../json/parse.ts';
import {
  isObject,
  type Json,
  type JsonObject,
  objectOrEmpty,
  textOrNothing,
} from '../json/value.ts';
import { objectsIn } from './dialects/dialect.ts';
import type { Visit } from './round.ts';
import type { ToolCall } from './run.ts';

/** As at the MCP doors. */
const MAX_DEPTH = 128;
const NOT_JSON =
  'The tool was not called, because its arguments are not a valid JSON object. Call it again with one.';

/** @returns nothing if the text is not a JSON object. For no arguments, some models write nothing. */
export function parseArguments(text: string): JsonObject | undefined {
  try {
    const value = text.trim() ? parseJson(text, MAX_DEPTH) : {};
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

export async function dispatch(
  visit: Visit,
  runId: string,
  call: ToolCall,
  args: JsonObject | undefined,
): Promise<void> {
  // What is no object goes in as text, so that the pipeline refuses and records it.
  const ending = await callTool(visit, runId, call, { name: call.name, arguments: args ?? '' });
  note(call, ending);
  if (!args && ending.errorCode === 'invalid_arguments') call.result = NOT_JSON;
}

/** Learns what became of a call that an earlier request left open. It dispatches nothing. */
export async function collect(visit: Visit, runId: string, call: ToolCall): Promise<void> {
  if (call.result !== undefined) return;
  if (call.approvalId === undefined)
    return note(call, outcomeUnknown('Sluice stopped before it stored the outcome.'));
  const params = { name: WAIT_TOOL_NAME, arguments: { approval_id: call.approvalId } };
  const ending = await callTool(visit, runId, call, params);
  // Sluice's own trouble says nothing of the approval, which may yet run.
  if (ending.errorCode !== 'gateway_unavailable') note(call, ending);
}

function callTool(
  { services, agent, signal, outlet }: Visit,
  runId: string,
  { round }: ToolCall,
  params: JsonObject,
): Promise<Ending> {
  // A call that is on its way is never cancelled: its outcome would then be unknown.
  const keepAlive = () => outlet?.keepAlive();
  const channel = { ...unattendedChannel(), deserted: signal, progress: keepAlive, keepAlive };
  return runCall(
    services,
    { agent, method: 'tools/call', params, channel },
    { door: 'model', runId, round },
  );
}

function note(call: ToolCall, { answer, outcome, errorCode }: Ending): void {
  call.outcome = outcome;
  call.errorCode = errorCode;
  if (errorCode !== 'approval_pending') {
    call.result = answer.error ? answer.error.message : textOf(answer.result);
    return;
  }
  const decision = objectOrEmpty(objectOrEmpty(answer.result?._meta)['sluice/decision']);
  call.approvalId = textOrNothing(decision.approval_id);
}

/** A function's result is text in both APIs. */
function textOf({ content, structuredContent }: JsonObject): string {
  const items = objectsIn(content);
  const texts = items.map(textOfItem);
  if (structuredContent !== undefined && !items.some(({ type, text }) => type === 'text' && text))
    texts.push(JSON.stringify(structuredContent));
  return texts.filter(Boolean).join('\n');
}

function textOfItem(item: JsonObject): string {
  const resource = objectOrEmpty(item.resource);
  const text = textOrNothing(item.text ?? resource.text);
  if (text !== undefined) return text;
  if ((item.data ?? resource.blob) === undefined) return JSON.stringify(item);
  const kind: Json | undefined = item.mimeType ?? resource.mimeType;
  return `[${textOrNothing(kind) ?? 'Binary'} content was left out]`;
}
