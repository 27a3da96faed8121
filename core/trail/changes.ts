// From a row before and after to what the trail keeps of it.
import { canonicalJson } from '../json/canonical.ts';
import type { Change, FieldChange } from './model.ts';

type Fields = Record<string, unknown>;

const MAX_VALUE_LENGTH = 20_000;
const HIDDEN = JSON.stringify('[hidden]');

/** By name, wherever they stand, so that a kind of row added later is covered too. */
const SECRET_FIELD = /(?:^|\.)(?:sealed\w*|\w*Sealed|\w*(?:password|key|token|secret)Hash)$/i;
/** Bookkeeping, and what a check found on a server. Nobody decided these. */
const UNDECIDED_FIELD =
  /^(?:id|uid|createdAt|sessionStamp|discovery|appliedFile\.(?:at|revision))$/;
/** Kept whole: it is a server's text, whose keys could be anything. */
const OPAQUE_FIELD = /(?:^|\.)definition$/;

/** Their ids say nothing to a reader. */
const NAMED_APART = new Set(['people', 'apiTokens']);

/** @returns nothing if the two differ in nothing that anyone decided */
export function changeOf(
  kind: string,
  id: string,
  before: object | undefined,
  after: object | undefined,
): Change | undefined {
  // A tool that nobody has decided on comes and goes with its server's list.
  const [was, is] = [before, after].map((row) =>
    kind === 'tools' && row ? decisionsOn(row as Fields) : (row as Fields | undefined),
  );
  const fields = fieldChanges(was ?? {}, is ?? {}, '');
  if (fields.length === 0) return undefined;
  const { email, name } = (after ?? before) as { email?: string; name?: string };
  return {
    kind,
    id,
    name: (NAMED_APART.has(kind) ? (email ?? name) : undefined) ?? id,
    type: before && after ? 'changed' : after ? 'created' : 'removed',
    fields,
  };
}

function decisionsOn({ declaration, disabled }: Fields): Fields {
  return { declaration, disabled: disabled || undefined };
}

function fieldChanges(was: Fields, is: Fields, prefix: string): FieldChange[] {
  return [...new Set([...Object.keys(was), ...Object.keys(is)])].flatMap((key) => {
    const field = prefix + key;
    const [before, after] = [was[key], is[key]];
    if (before === after || UNDECIDED_FIELD.test(field)) return [];
    if (isGroup(before) && isGroup(after) && !OPAQUE_FIELD.test(field))
      return fieldChanges(before ?? {}, after ?? {}, `${field}.`);
    if (canonicalJson(before ?? null) === canonicalJson(after ?? null)) return [];
    return { field, before: textOf(field, before), after: textOf(field, after) };
  });
}

function isGroup(value: unknown): value is Fields | undefined {
  return value === undefined || (typeof value === 'object' && !!value && !Array.isArray(value));
}

function textOf(field: string, value: unknown): string | undefined {
  if (value === undefined || value === null) return undefined;
  if (SECRET_FIELD.test(field)) return HIDDEN;
  const text = JSON.stringify(value, (key, inner: unknown) =>
    SECRET_FIELD.test(key) ? '[hidden]' : inner,
  );
  return text.length > MAX_VALUE_LENGTH
    ? JSON.stringify(`${text.slice(0, MAX_VALUE_LENGTH)}… (${text.length} characters in all)`)
    : text;
}
