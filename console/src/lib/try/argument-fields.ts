// A form for a tool's arguments, made from its input schema. The gateway does the validating.
import { parseJson } from '../../../../core/json/parse.ts';
import {
  isObject,
  isRawNumber,
  type Json,
  type JsonObject,
  objectOrEmpty,
  textOrNothing,
} from '../../../../core/json/value.ts';

export interface ArgumentField {
  name: string;
  /** A field of any kind but `text` holds its value as JSON. An empty one is left out. */
  kind: 'text' | 'number' | 'choice' | 'json';
  isRequired: boolean;
  description?: string;
  choices: Json[];
  placeholder?: string;
}

/** References may go round in a circle. */
const MOST_HOPS = 8;
const SHAPES: Partial<Record<string, string>> = { array: '[ … ]', object: '{ … }' };

/** Looks through a local `$ref`, and through "this or null", which is how Python says optional. */
function unwrapped(schema: Json | undefined, root: JsonObject, hops = 0): JsonObject {
  const { $ref, anyOf, oneOf, allOf, ...own } = objectOrEmpty(schema);
  const branches = [anyOf ?? oneOf ?? allOf ?? []]
    .flat()
    .filter((branch) => objectOrEmpty(branch).type !== 'null');
  const inner =
    typeof $ref === 'string' && $ref.startsWith('#/')
      ? $ref
          .split('/')
          .slice(1)
          .reduce<Json | undefined>((place, key) => objectOrEmpty(place)[key], root)
      : branches.length === 1 && branches[0];
  return isObject(inner) && hops < MOST_HOPS
    ? { ...unwrapped(inner, root, hops + 1), ...own }
    : own;
}

function fieldFor(name: string, schema: JsonObject, isRequired: boolean): ArgumentField {
  const types = [schema.type].flat().filter((one) => one !== 'null');
  const type = types.length === 1 ? textOrNothing(types[0]) : undefined;
  const listed = schema.const === undefined ? schema.enum : [schema.const];
  const choices = Array.isArray(listed) ? listed : type === 'boolean' ? [true, false] : [];
  const isNumber = type === 'number' || type === 'integer';
  const free = type === 'string' ? 'text' : isNumber ? 'number' : 'json';
  const kind = choices.length > 0 ? 'choice' : free;
  const fallback = schema.default ?? null;
  const shape = kind === 'json' ? `JSON ${SHAPES[type ?? ''] ?? ''}` : undefined;
  return {
    name,
    kind,
    isRequired,
    description: textOrNothing(schema.description),
    choices,
    placeholder:
      fallback === null ? shape : `Default: ${textOrNothing(fallback) ?? JSON.stringify(fallback)}`,
  };
}

/** The required ones come first. */
export function fieldsOf(inputSchema: unknown): ArgumentField[] {
  const root = isObject(inputSchema) ? inputSchema : {};
  const { properties, required } = unwrapped(root, root);
  const needed = new Set([required].flat());
  return Object.entries(objectOrEmpty(properties))
    .map(([name, schema]) => fieldFor(name, unwrapped(schema, root), needed.has(name)))
    .toSorted((a, b) => Number(b.isRequired) - Number(a.isRequired));
}

/** @returns nothing if the text is not a value of the field's kind */
export function valueIn({ kind }: ArgumentField, text: string): Json | undefined {
  if (kind === 'text') return text;
  try {
    const value = parseJson(text);
    return kind !== 'number' || typeof value === 'number' || isRawNumber(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

export function isFilled({ kind }: ArgumentField, text = ''): boolean {
  return (kind === 'text' ? text : text.trim()) !== '';
}

/** @param texts what is typed into each field, in their order */
export function argumentsIn(fields: ArgumentField[], texts: string[]): JsonObject {
  return Object.fromEntries(
    fields.flatMap((field, index) =>
      isFilled(field, texts[index]) ? [[field.name, valueIn(field, texts[index] ?? '')]] : [],
    ),
  );
}

/** @returns nothing if the fields cannot hold all of these arguments */
export function textsFor(fields: ArgumentField[], args: JsonObject): string[] | undefined {
  const given = new Map(Object.entries(args));
  const texts = fields.map(({ name, kind, choices }) => {
    const json = JSON.stringify(given.get(name)) as string | undefined;
    if (kind === 'text') return textOrNothing(given.get(name)) ?? '';
    const isOffered = kind !== 'choice' || choices.some((one) => JSON.stringify(one) === json);
    return (isOffered && json) || '';
  });
  const held = new Map(Object.entries(argumentsIn(fields, texts)));
  const isHeld = ([name, value]: [string, unknown]) =>
    JSON.stringify(held.get(name)) === JSON.stringify(value);
  return given.entries().every(isHeld) ? texts : undefined;
}
