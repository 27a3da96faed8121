// People keep these hashes in their files, so this formula is a stored format: never change it.
import { digestOf } from '../json/canonical.ts';
import { isObject, isRawNumber, type Json, type JsonObject, objectOrEmpty } from '../json/value.ts';

const HINT_DEFAULTS = {
  readOnlyHint: false,
  destructiveHint: true,
  idempotentHint: false,
  openWorldHint: true,
};

export function hashTool(definition: JsonObject): string {
  const { name, title, description, inputSchema, outputSchema } = definition;
  const annotations = { ...HINT_DEFAULTS, ...objectOrEmpty(definition.annotations) };
  return digestOf(normalise({ name, title, description, inputSchema, outputSchema, annotations }));
}

function normalise(value: Json | undefined, key?: string): unknown {
  if (isRawNumber(value)) {
    // 1.0 is 1, but an integer past 2^53 is told from its neighbours only by its digits.
    const number = Number(value.rawJSON);
    return /^-?\d{16,}$/.test(value.rawJSON) || !Number.isFinite(number) ? value : number;
  }
  if (Array.isArray(value)) {
    const isNameList = key === 'required' && value.every((item) => typeof item === 'string');
    return isNameList ? value.toSorted() : value.map((item) => normalise(item));
  }
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([name, member]) => [name, normalise(member, name)]),
  );
}
