// Which parts of a message the rules read. Each reader also writes: it returns the message with
// whatever the visitor replaced, and shares the rest.
import { foldKey } from '../json/fold-key.ts';
import {
  isObject,
  type Json,
  type JsonObject,
  objectOrEmpty,
  type RawNumber,
  textOrNothing,
} from '../json/value.ts';
import { META } from '../protocol/messages.ts';

export interface Field {
  /**
   * - `string`: content, which every matcher reads.
   * - `label`: a name, an address or metadata. Only patterns read it, and so for the next two.
   * - `key`: an object's key, which cannot be rewritten.
   * - `scalar`: a number, a boolean or null, as JSON writes it.
   * - `argument`: a top-level argument as a whole, in `value`.
   */
  kind: 'string' | 'label' | 'key' | 'scalar' | 'argument';
  text: string;
  /** The top-level argument that it is part of, by its folded name. */
  argument?: string;
  /** The key that it stands under. */
  key?: string;
  value?: Json;
}

/** @returns what should stand in the field's place, if anything should */
type Visitor = (field: Field) => string | undefined;
export type Reader = (message: JsonObject, visit: Visitor) => JsonObject;

type Part = 'opaque' | 'nested' | 'string' | 'label';

const parts = (part: Part, keys: string) => keys.split(' ').map((key) => [key, part] as const);

/** The protocol's own keys, in any result. What is not listed is read as a label, key and all. */
const RESULT_PARTS = new Map<string, Part>([
  ...parts('opaque', 'type mimeType role blob icons annotations isError size required'),
  ...parts('opaque', 'nextCursor total hasMore ttlMs cacheScope progress progressToken'),
  ...parts('nested', 'content contents resource messages completion'),
  ...parts('nested', 'prompts arguments resources resourceTemplates'),
  ...parts('string', 'text structuredContent message description values'),
  ...parts('label', 'uri uriTemplate name title _meta'),
]);

/** Sluice or a library fills these, and a random trace id would now and then pass for a number. */
const PROTOCOL_META = new Set<string>([META.serverInfo, 'traceparent']);

const FORM_ACTIONS = new Set<Json | undefined>(['accept', 'decline', 'cancel']);

/** For a result of any method, and for a progress update. */
export const readResult: Reader = (result, visit) =>
  mapMembers(result, (value, key) => {
    const part = RESULT_PARTS.get(key);
    if (part === 'opaque' || (key === 'data' && isMedia(result))) return value;
    if (part === 'nested') return readNested(value, visit);
    if (!part) visit({ kind: 'key', text: key });
    return readData(value, visit, part ?? 'label', key);
  });

export const readError: Reader = (error, visit) =>
  mapMembers(error, (value, key) =>
    key === 'code' ? value : readData(value, visit, 'string', key),
  );

/** For the params of a tool call, a prompt, a resource or a completion. */
export const readParams: Reader = (params, visit) =>
  mapMembers(params, (value, key) => {
    if (key === 'name' || key === 'cursor') return value;
    if (key === 'uri') return readArgument(key, value, visit);
    if (isObject(value)) {
      if (key === 'arguments') return readArguments(value, visit);
      if (key === 'argument') return readCompleted(value, visit);
      if (key === 'context') return readParams(value, visit);
    }
    return readData(value, visit, 'label', key);
  });

/** Each field of a form counts as an argument of that name, however `content` is spelled. */
const readFilledForm: Reader = (form, visit) => {
  const read = ([key, value]: [string, Json | undefined]) => {
    if (key === 'action' && FORM_ACTIONS.has(value)) return [key, value];
    if (foldKey(key) === 'content') return [key, readParams({ arguments: value }, visit).arguments];
    return [key, objectOrEmpty(readParams({ other: { [key]: value } }, visit).other)[key]];
  };
  return Object.fromEntries(Object.entries(form).map(read)) as JsonObject;
};

export const READERS = {
  result: readResult,
  error: readError,
  params: readParams,
  form: readFilledForm,
};

export type MessageKind = keyof typeof READERS;

function isMedia({ type }: JsonObject): boolean {
  return type === 'image' || type === 'audio';
}

function readArguments(args: JsonObject, visit: Visitor): JsonObject {
  return mapMembers(args, (value, name) => {
    visit({ kind: 'key', text: name });
    return readArgument(name, value, visit);
  });
}

/** The argument that a completion is asked for comes as `{name, value}`. */
function readCompleted(argument: JsonObject, visit: Visitor): JsonObject {
  return mapMembers(argument, (value, key) =>
    key === 'value'
      ? readArgument(textOrNothing(argument.name) ?? '', value, visit)
      : readData(value, visit, 'label', key),
  );
}

function readArgument(name: string, value: Json, visit: Visitor): Json {
  const argument = foldKey(name);
  const read = readData(value, visit, 'string', name, argument);
  return visit({ kind: 'argument', text: '', argument, value }) ?? read;
}

function readNested(value: Json, visit: Visitor): Json {
  if (Array.isArray(value)) return mapItems(value, (item) => readNested(item, visit));
  return isObject(value) ? readResult(value, visit) : readData(value, visit, 'string');
}

function readData(
  value: Json,
  visit: Visitor,
  kind: 'string' | 'label',
  key?: string,
  argument?: string,
): Json {
  if (typeof value === 'string') return visit({ kind, text: value, argument, key }) ?? value;
  if (Array.isArray(value))
    return mapItems(value, (item) => readData(item, visit, kind, key, argument));
  if (!isObject(value))
    return visit({ kind: 'scalar', text: scalarText(value), argument, key }) ?? value;
  return mapMembers(value, (member, name) => {
    if (kind === 'label' && key === '_meta' && PROTOCOL_META.has(name)) return member;
    visit({ kind: 'key', text: name, argument });
    return readData(member, visit, kind, name, argument);
  });
}

function scalarText(value: null | boolean | number | RawNumber): string {
  return typeof value === 'object' && value ? value.rawJSON : String(value);
}

function mapItems(items: Json[], change: (item: Json) => Json): Json[] {
  let copy: Json[] | undefined;
  items.forEach((item, index) => {
    const changed = change(item);
    if (changed !== item) (copy ??= [...items])[index] = changed;
  });
  return copy ?? items;
}

function mapMembers(object: JsonObject, change: (value: Json, key: string) => Json): JsonObject {
  let copy: JsonObject | undefined;
  for (const key of Object.keys(object)) {
    const value = object[key];
    const changed = value === undefined ? value : change(value, key);
    if (changed !== value) (copy ??= { ...object })[key] = changed;
  }
  return copy ?? object;
}
