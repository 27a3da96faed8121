// Reads one inbound JSON-RPC message: its shape, its protocol era, and the headers that mirror it.
import type { IncomingHttpHeaders } from 'node:http';
import { foldKey } from '../../core/json/fold-key.ts';
import {
  isObject,
  isRawNumber,
  type Json,
  type JsonObject,
  objectOrEmpty,
} from '../../core/json/value.ts';
import {
  type Answer,
  answerIn,
  LEGACY_VERSIONS,
  META,
  MODERN_VERSION,
  type RequestId,
  RPC_CODE,
  type RpcError,
} from '../../core/protocol/messages.ts';
import {
  decodeHeaderValue,
  headerMismatch,
  mirroredName,
} from '../../core/protocol/mirrored-headers.ts';

/** The params that Sluice checks or removes, by their folded spelling. */
const GOVERNED_PARAMS = new Map(
  'name arguments uri ref argument context _meta task requestState inputResponses'
    .split(' ')
    .map((name) => [foldKey(name), name]),
);

export type Era = 'modern' | 'legacy';

export interface RpcRequest {
  kind: 'request';
  id: RequestId;
  era: Era;
  method: string;
  params: JsonObject;
}

export type Inbound =
  | RpcRequest
  | { kind: 'notification'; method: string; params: JsonObject }
  | { kind: 'response'; id: Json | undefined; answer: Answer | undefined }
  | { kind: 'invalid'; id: RequestId | null; error: RpcError };

export function isRequestId(value: Json | undefined): value is RequestId {
  return typeof value === 'string' || typeof value === 'number' || isRawNumber(value);
}

export function readMessage(message: Json, headers: IncomingHttpHeaders): Inbound {
  const { jsonrpc, id, method, params = {}, result, error } = objectOrEmpty(message);
  const invalid = (why: string): Inbound => ({
    kind: 'invalid',
    id: isRequestId(id) ? id : null,
    error: { code: RPC_CODE.invalidRequest, message: `Invalid request: ${why}` },
  });

  if (jsonrpc !== '2.0') return invalid('a message is an object with "jsonrpc": "2.0"');
  if (method === undefined && (result !== undefined || error !== undefined))
    return { kind: 'response', id, answer: answerIn({ result, error }) };
  if (typeof method !== 'string') return invalid('"method" must be a string');
  if (!isObject(params)) return invalid('"params" must be an object');
  if (id === undefined) return { kind: 'notification', method, params };
  if (!isRequestId(id)) return invalid('"id" must be a string or a number');

  const meta = objectOrEmpty(params._meta);
  const isModern =
    META.protocolVersion in meta || headers['mcp-protocol-version'] === MODERN_VERSION;
  const fault =
    (isModern ? modernFault(method, params, meta, headers) : legacyFault(method, headers)) ??
    lookalikeFault(params);
  if (fault) return { kind: 'invalid', id, error: fault };
  return { kind: 'request', id, era: isModern ? 'modern' : 'legacy', method, params };
}

function modernFault(
  method: string,
  params: JsonObject,
  meta: JsonObject,
  headers: IncomingHttpHeaders,
): RpcError | undefined {
  const version = meta[META.protocolVersion];
  if (typeof version !== 'string' || !isObject(meta[META.clientCapabilities])) {
    return {
      code: RPC_CODE.invalidParams,
      message: `Invalid params: _meta needs ${META.protocolVersion} and ${META.clientCapabilities}`,
    };
  }
  if (headers['mcp-protocol-version'] !== version) return headerMismatch('MCP-Protocol-Version');
  if (version !== MODERN_VERSION) return unsupported(version, [MODERN_VERSION]);
  if (headers['mcp-method'] !== method) return headerMismatch('Mcp-Method');

  const name = mirroredName(method, params);
  const header = headers['mcp-name'];
  const nameAgrees =
    name === undefined || (typeof header === 'string' && decodeHeaderValue(header) === name);
  return nameAgrees ? inputFault(params) : headerMismatch('Mcp-Name');
}

function inputFault({ inputResponses = {}, requestState = '' }: JsonObject): RpcError | undefined {
  const areObjects = isObject(inputResponses) && Object.values(inputResponses).every(isObject);
  if (areObjects && typeof requestState === 'string') return undefined;
  return {
    code: RPC_CODE.invalidParams,
    message: 'Invalid params: inputResponses is an object of results, and requestState a string',
  };
}

function legacyFault(method: string, headers: IncomingHttpHeaders): RpcError | undefined {
  const version = headers['mcp-protocol-version']?.toString();
  if (method === 'initialize' || version === undefined || LEGACY_VERSIONS.includes(version))
    return undefined;
  return unsupported(version, [MODERN_VERSION, ...LEGACY_VERSIONS]);
}

/** Unknown params are passed on, and a server may read `Name` in place of the `name` that passed. */
function lookalikeFault(params: JsonObject): RpcError | undefined {
  for (const key of Object.keys(params)) {
    const governed = GOVERNED_PARAMS.get(foldKey(key));
    if (governed !== undefined && governed !== key) {
      return {
        code: RPC_CODE.invalidParams,
        message: `Invalid params: spell "${governed}" exactly so, and send it once`,
      };
    }
  }
  return undefined;
}

function unsupported(requested: string, supported: string[]): RpcError {
  return {
    code: RPC_CODE.unsupportedVersion,
    message: 'Unsupported protocol version',
    data: { supported, requested },
  };
}
