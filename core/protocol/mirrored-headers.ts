// In 2026-07-28, parts of a request's body are repeated in its headers, for routers to read.
import { isObject, isRawNumber, type Json, type JsonObject, textOrNothing } from '../json/value.ts';
import { RPC_CODE, type RpcError } from './messages.ts';

const WRAPPED = /^=\?base64\?(.*)\?=$/;
const PLAIN = /^[!-~](?:[ -~]*[!-~])?$/;
const NAME_PARAM = new Map([
  ['tools/call', 'name'],
  ['prompts/get', 'name'],
  ['resources/read', 'uri'],
]);
const MIRRORED_TYPES = new Set<Json | undefined>(['string', 'boolean', 'integer']);

export const HTTP_TOKEN = /^[!#$%&'*+.^_`|~\w-]+$/;

/** An input property marked `x-mcp-header`. */
export interface MirroredParam {
  header: string;
  path: string[];
}

export function encodeHeaderValue(text: string): string {
  const isPlain = text === '' || (PLAIN.test(text) && !WRAPPED.test(text));
  return isPlain ? text : `=?base64?${Buffer.from(text).toString('base64')}?=`;
}

/** @returns nothing for bad Base64, which two readers might take for two values */
export function decodeHeaderValue(value: string): string | undefined {
  const encoded = WRAPPED.exec(value)?.[1];
  if (encoded === undefined) return value;
  const bytes = Buffer.from(encoded, 'base64');
  return bytes.toString('base64') === encoded ? bytes.toString() : undefined;
}

export function headerMismatch(header: string): RpcError {
  return {
    code: RPC_CODE.headerMismatch,
    message: `Header mismatch: ${header} is missing or differs from the body`,
  };
}

/** What belongs in `Mcp-Name`, for the methods that have one. */
export function mirroredName(method: string, params: JsonObject): string | undefined {
  const key = NAME_PARAM.get(method);
  return key && textOrNothing(params[key]);
}

export function paramHeaders(
  params: MirroredParam[],
  args: Json | undefined,
): Record<string, string> {
  const headers: Record<string, string> = {};
  for (const { header, path } of params) {
    const value = path.reduce(
      (at, key) => (isObject(at) && Object.hasOwn(at, key) ? at[key] : undefined),
      args,
    );
    if (value === undefined || (typeof value === 'object' && !isRawNumber(value))) continue;
    headers[header] = encodeHeaderValue(typeof value === 'string' ? value : JSON.stringify(value));
  }
  return headers;
}

/** @returns the first header that is missing, or says something else than the arguments do */
export function mismatchedHeader(
  params: MirroredParam[],
  args: Json | undefined,
  received: Record<string, string | string[] | undefined>,
): string | undefined {
  const expected = paramHeaders(params, args);
  return params.find(({ header }) => {
    const [wanted, given] = [expected[header], received[header]];
    if (wanted === undefined || typeof given !== 'string') return wanted !== given;
    return decodeHeaderValue(given) !== decodeHeaderValue(wanted);
  })?.header;
}

/** @throws if a mark breaks the specification, for which HTTP clients must drop the tool */
export function mirroredParams(inputSchema: Json | undefined): MirroredParam[] {
  const found: MirroredParam[] = [];

  // `path` is lost once the walk leaves a plain chain of `properties`.
  function visit(schema: Json | undefined, path: string[] | undefined): void {
    if (Array.isArray(schema)) return schema.forEach((item) => visit(item, undefined));
    if (!isObject(schema)) return;
    for (const [keyword, value] of Object.entries(schema)) {
      if (keyword === 'x-mcp-header') note(value, schema, path);
      else if (keyword === 'properties' && isObject(value)) {
        for (const [name, child] of Object.entries(value)) visit(child, path && [...path, name]);
      } else if (!['const', 'default', 'enum', 'examples'].includes(keyword))
        visit(value, undefined);
    }
  }

  function note(name: Json | undefined, schema: JsonObject, path: string[] | undefined): void {
    const fault = (why: string) => new Error(`x-mcp-header ${JSON.stringify(name)} ${why}`);
    if (typeof name !== 'string' || !HTTP_TOKEN.test(name)) throw fault('is not a header name');
    if (!path?.length) throw fault('is not on a property reached through "properties" alone');
    const types = [schema.type].flat().filter((type) => type !== 'null');
    if (types.length !== 1 || !MIRRORED_TYPES.has(types[0])) {
      throw fault('is not on a string, boolean or integer');
    }
    const header = `mcp-param-${name.toLowerCase()}`;
    if (found.some((param) => param.header === header)) throw fault('is used twice');
    found.push({ header, path });
  }

  visit(inputSchema, []);
  return found;
}
