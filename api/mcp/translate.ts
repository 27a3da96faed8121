// The pipeline knows no protocol era. These take the era off a request, and put it on an answer.
import { isObject, type JsonObject, objectOrEmpty } from '../../core/json/value.ts';
import { type Answer, META, RPC_CODE, type RpcError } from '../../core/protocol/messages.ts';
import type { Era, RpcRequest } from './message.ts';

const ENVELOPE_KEYS = new Set<string>([...Object.values(META), 'progressToken']);
const CACHEABLE = /^(server\/discover|resources\/read|.+\/list)$/;

/** What an agent is told depends on its grants, which may change at any moment. */
const UNCACHED = { ttlMs: 0, cacheScope: 'private' };

export function withoutEnvelope(params: JsonObject): JsonObject {
  // Sluice offers no tasks, and a server gets only the state and the input that Sluice has checked.
  const { _meta, task: _task, requestState: _state, inputResponses: _responses, ...rest } = params;
  const kept = Object.entries(objectOrEmpty(_meta)).filter(([key]) => !ENVELOPE_KEYS.has(key));
  return kept.length > 0 ? { ...rest, _meta: Object.fromEntries(kept) } : rest;
}

export function noticeJson(method: string, params?: JsonObject): string {
  return JSON.stringify({ jsonrpc: '2.0', method, params });
}

/** Since 2026, some errors have an HTTP status of their own. */
export function statusOf({ era }: RpcRequest, { error }: Answer): number {
  const isMalformed =
    error?.code === RPC_CODE.headerMismatch || error?.code === RPC_CODE.missingCapability;
  return era === 'modern' && isMalformed ? 400 : 200;
}

export function answerJson(request: RpcRequest, answer: Answer): string {
  return JSON.stringify(answerMessage(request, answer));
}

export function answerMessage(
  { id, era, method }: RpcRequest,
  { result, error }: Answer,
): JsonObject {
  if (error) {
    const code = method === 'resources/read' ? resourceErrorCode(era, error) : error.code;
    return { jsonrpc: '2.0', id, error: { ...error, code } };
  }
  return {
    jsonrpc: '2.0',
    id,
    result: era === 'modern' ? modernResult(method, result) : legacyResult(result),
  };
}

/** A resource that is not there had a code of its own until 2026. */
function resourceErrorCode(era: Era, { code, data }: RpcError): number {
  if (era === 'modern') return code === RPC_CODE.resourceNotFound ? RPC_CODE.invalidParams : code;
  const isNotFound = code === RPC_CODE.invalidParams && objectOrEmpty(data).uri !== undefined;
  return isNotFound ? RPC_CODE.resourceNotFound : code;
}

function modernResult(method: string, result: JsonObject): JsonObject {
  if (result.resultType === 'input_required') return result;
  return { ...result, resultType: 'complete', ...(CACHEABLE.test(method) && UNCACHED) };
}

/** Before 2026, structured content had to be an object. */
function legacyResult(result: JsonObject): JsonObject {
  const { structuredContent } = result;
  const fits =
    structuredContent === undefined || structuredContent === null || isObject(structuredContent);
  return fits ? result : { ...result, structuredContent: { result: structuredContent } };
}
