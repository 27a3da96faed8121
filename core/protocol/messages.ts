import manifest from '../../package.json' with { type: 'json' };
import { isObject, type Json, type JsonObject, type RawNumber } from '../json/value.ts';

export const MODERN_VERSION = '2026-07-28';
export const LATEST_LEGACY_VERSION = '2025-11-25';
export const LEGACY_VERSIONS = [LATEST_LEGACY_VERSION, '2025-06-18', '2025-03-26', '2024-11-05'];

export const SLUICE_INFO = { name: 'sluice', version: manifest.version };
export const USER_AGENT = { 'user-agent': `sluice/${manifest.version}` };

export const META = {
  protocolVersion: 'io.modelcontextprotocol/protocolVersion',
  clientCapabilities: 'io.modelcontextprotocol/clientCapabilities',
  clientInfo: 'io.modelcontextprotocol/clientInfo',
  serverInfo: 'io.modelcontextprotocol/serverInfo',
  logLevel: 'io.modelcontextprotocol/logLevel',
  subscriptionId: 'io.modelcontextprotocol/subscriptionId',
} as const;

export const NOTICE = {
  acknowledged: 'notifications/subscriptions/acknowledged',
  cancelled: 'notifications/cancelled',
  elicitationComplete: 'notifications/elicitation/complete',
  log: 'notifications/message',
  progress: 'notifications/progress',
  promptsChanged: 'notifications/prompts/list_changed',
  resourcesChanged: 'notifications/resources/list_changed',
  resourceUpdated: 'notifications/resources/updated',
  toolsChanged: 'notifications/tools/list_changed',
} as const;

export const RPC_CODE = {
  parse: -32700,
  invalidRequest: -32600,
  methodNotFound: -32601,
  invalidParams: -32602,
  internal: -32603,
  resourceNotFound: -32002,
  headerMismatch: -32020,
  missingCapability: -32021,
  unsupportedVersion: -32022,
} as const;

export type RequestId = string | number | RawNumber;

export interface RpcError extends JsonObject {
  code: number;
  message: string;
  data?: Json;
}

/** A JSON-RPC response without its envelope, the same in both protocol eras. */
export type Answer = { result: JsonObject; error?: never } | { error: RpcError; result?: never };

/** @returns nothing if the message holds neither a result nor an error */
export function answerIn({ result, error }: JsonObject): Answer | undefined {
  if (isObject(error) && typeof error.code === 'number' && typeof error.message === 'string')
    return { error: error as RpcError };
  return isObject(result) ? { result } : undefined;
}

export function rpcError(code: number, message: string, data?: Json): Answer {
  return { error: { code, message, data } };
}
