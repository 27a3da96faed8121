// Holds a file against the schema, and puts each misfit in words for its author.
import { closest, distance } from 'fastest-levenshtein';
import { z } from 'zod';
import { isObject } from '../json/value.ts';
import { oneOf } from '../words.ts';
import type { Path } from './findings.ts';
import { type Declared, EXTENSION_KEY, organizationSchema } from './schema.ts';
import type { Yaml } from './yaml.ts';

/** What is left of a value once its misshapen parts are cut out. */
export type Remains<Value> = Value extends readonly (infer Item)[]
  ? (Remains<Item> | undefined)[]
  : Value extends object
    ? { [Key in keyof Value]?: Remains<Value[Key]> }
    : Value;

export interface Shape {
  /** Only if nothing is misshapen. */
  declared?: Declared;
  /** Enough to look for errors of meaning in the same run. */
  remains: Remains<Declared>;
  /** Whether a misfit already accounts for what seems to be absent at this path. */
  explains: (path: Path) => boolean;
}

/** Any other unknown key may be a secret in the wrong place. */
const SHOWABLE_KEY = /^[A-Za-z_-]{1,30}$/;

const KINDS: Record<string, string> = {
  array: 'a list, with "- " before each item or [ ] around them',
  boolean: 'true or false, with no quotes',
  int: 'a whole number',
  number: 'a number, with no quotes, unit or separator',
  object: 'a map of keys',
  record: 'a map of names',
  string: 'text; put it in quotes',
};

export function checkShape(yaml: Yaml): Shape {
  const { data, findings } = yaml;
  if (isObject(data))
    for (const key of Object.keys(data)) if (EXTENSION_KEY.test(key)) delete data[key];
  const parsed = parseAsMeant(yaml);
  if (parsed.success) return { declared: parsed.data, remains: parsed.data, explains: () => false };

  const explained = new Set<string>();
  const explain = (path: Path) => explained.add(path.join('\0'));
  const { issues } = parsed.error;
  for (const issue of issues) {
    if (issue.code !== 'unrecognized_keys') continue;
    const valid = keysAt(issue.path);
    for (const key of issue.keys) {
      const nearest = closest(key.slice(0, 100), valid);
      findings.error([...issue.path, key], unknownKey(key, nearest, valid));
      if (isSlipFor(key, nearest)) explain([...issue.path, nearest]);
    }
  }
  for (const issue of issues) {
    if (issue.code === 'unrecognized_keys' || explained.has(issue.path.join('\0'))) continue;
    findings.error(issue.path, sentenceFor(issue));
    explain(issue.path);
  }
  // Last, because a finding is placed by following its path through the data.
  for (const { code, path } of issues)
    if (code !== 'unrecognized_keys') setAt(data, path, undefined);
  return {
    remains: isObject(data) ? data : {},
    explains: (path) => explained.has(path.join('\0')),
  };
}

/** Where only text fits, 8080, 1.10 and true can mean nothing but the characters that were typed. */
function parseAsMeant({ data, asTyped }: Yaml): z.ZodSafeParseResult<Declared> {
  const parse = () => organizationSchema.safeParse(data, { reportInput: true });
  const parsed = parse();
  const unquoted = parsed.error?.issues.filter(isUnquotedText) ?? [];
  if (unquoted.length === 0) return parsed;
  const typed = asTyped();
  for (const { path } of unquoted) setAt(data, path, valueAt(typed, path));
  return parse();
}

function isUnquotedText(issue: z.core.$ZodIssue): boolean {
  const wantsText = issue.code === 'invalid_type' && issue.expected === 'string';
  return wantsText && ['number', 'boolean'].includes(typeof issue.input);
}

function isSlipFor(key: string, valid: string): boolean {
  return distance(key.slice(0, 100).toLowerCase(), valid.toLowerCase()) <= 1 + valid.length / 3;
}

function unknownKey(key: string, nearest: string, valid: string[]): string {
  const opening = SHOWABLE_KEY.test(key) ? `Unknown key "${key}".` : 'Unknown key.';
  return isSlipFor(key, nearest)
    ? `${opening} Did you mean "${nearest}"?`
    : `${opening} Remove it, or use ${oneOf(valid)}; the nearest is "${nearest}".`;
}

function sentenceFor(issue: z.core.$ZodIssue): string {
  const subject = subjectOf(issue.path);
  if (issue.input === undefined) return `${subject} is missing. Add it${hintFor(issue)}.`;
  if (issue.code === 'invalid_value') return `${subject} must be ${oneOf(issue.values)}.`;
  if (issue.code === 'invalid_type') {
    if (issue.input === null) return `${subject} is empty. Fill it in${hintFor(issue)}.`;
    const keys = issue.expected === 'object' ? ` (${keysAt(issue.path).join(', ')})` : '';
    return `${subject} must be ${KINDS[issue.expected] ?? issue.expected}${keys}.`;
  }
  if (issue.code === 'too_small' && issue.origin !== 'number')
    return `${subject} is empty. Fill it in.`;
  if (issue.code === 'too_small')
    return `${subject} must be ${issue.inclusive ? 'at least' : 'more than'} ${issue.minimum}.`;
  if (issue.code === 'too_big') {
    const unit = issue.origin === 'string' ? ' characters long' : '';
    return `${subject} must be at most ${issue.maximum.toLocaleString('en')}${unit}.`;
  }
  return `${subject} is not valid. ${issue.message}.`;
}

function hintFor(issue: z.core.$ZodIssue): string {
  if (issue.code === 'invalid_value') return `: ${oneOf(issue.values)}`;
  const keys = keysAt(issue.path);
  return keys.length > 0 ? `, with ${keys.join(', ')}` : '';
}

function subjectOf(path: Path): string {
  const key = path.at(-1);
  if (key === undefined) return 'The file';
  if (typeof key === 'number') return `This item of "${String(path.at(-2))}"`;
  return SHOWABLE_KEY.test(String(key)) ? `"${String(key)}"` : 'This entry';
}

function keysAt(path: Path): string[] {
  const schema = path.reduce(memberOf, organizationSchema);
  return schema instanceof z.ZodObject ? Object.keys(schema.shape) : [];
}

function memberOf(schema: unknown, key: PropertyKey): unknown {
  if (schema instanceof z.ZodArray) return unwrapped(schema.element);
  if (schema instanceof z.ZodRecord) return unwrapped(schema.valueType);
  return schema instanceof z.ZodObject ? unwrapped(schema.shape[String(key)]) : undefined;
}

function unwrapped(schema: unknown): unknown {
  if (schema instanceof z.ZodPipe) return unwrapped(schema.in);
  const wraps =
    schema instanceof z.ZodOptional ||
    schema instanceof z.ZodNullable ||
    schema instanceof z.ZodDefault;
  return wraps ? unwrapped(schema.unwrap()) : schema;
}

function valueAt(data: unknown, path: Path): unknown {
  return path.reduce<unknown>(
    (value, key) => (value instanceof Object ? Reflect.get(value, key) : undefined),
    data,
  );
}

function setAt(data: unknown, path: Path, value: unknown): void {
  const [holder, key] = [valueAt(data, path.slice(0, -1)), path.at(-1)];
  if (key !== undefined && holder instanceof Object) Reflect.set(holder, key, value);
}
