import { foldKey } from '../json/fold-key.ts';
import { isObject, type Json } from '../json/value.ts';
import type { Field } from './fields.ts';
import type { Rule } from './model.ts';
import { compilePattern, type Pattern } from './pattern.ts';
import type { Span } from './search.ts';
import { isSecretMember, SECRET_PATTERNS } from './secrets.ts';

export type Phase = 'arguments' | 'results';

export interface CompiledRule {
  rule: Rule;
  marker: string;
  /** Whether the field is any of this rule's business. */
  covers: (field: Field) => boolean;
  patterns: Pattern[];
  /** For what takes no search to find. */
  find?: (field: Field) => Span | undefined;
}

export function appliesTo({ applies = 'both', argument, match }: Rule, phase: Phase): boolean {
  if (phase === 'results' && (argument !== undefined || match.allow)) return false;
  return applies === 'both' || applies === phase;
}

export function compileRule(rule: Rule, phase: Phase): CompiledRule {
  const { id, argument, match } = rule;
  const { allow, maxLength, regex } = match;
  const marker = `[redacted:${id}]`;
  const folded = argument === undefined ? undefined : foldKey(argument);
  const covering =
    (...kinds: Field['kind'][]) =>
    (field: Field) =>
      (folded === undefined || field.argument === folded) && kinds.includes(field.kind);

  if (maxLength !== undefined) {
    return {
      rule,
      marker: `…[truncated:${id}]`,
      covers: covering('string'),
      patterns: [],
      find: ({ text }) => excessOf(text, maxLength),
    };
  }
  if (allow) {
    const accepted = new Set(allow);
    return {
      rule,
      marker,
      covers: covering(argument === undefined ? 'string' : 'argument'),
      patterns: [],
      find: ({ text, value = text }) => (isAccepted(value, accepted) ? undefined : whole(text)),
    };
  }

  // A server that prints a number in its text sends it as a number in its structured content.
  const readsScalars = phase === 'results' || argument !== undefined;
  const covers = readsScalars
    ? covering('string', 'label', 'key', 'scalar')
    : covering('string', 'label', 'key');
  if (regex !== undefined) return { rule, marker, covers, patterns: [compilePattern(regex)] };
  return {
    rule,
    marker,
    covers,
    patterns: SECRET_PATTERNS,
    find: ({ key, text }) =>
      key !== undefined && isSecretMember(key, text) ? whole(text) : undefined,
  };
}

export function whole(text: string): Span {
  return { start: 0, end: text.length };
}

/** An object or an empty list can mean "anything" to a server, so neither is ever accepted. */
function isAccepted(value: Json, accepted: Set<string>): boolean {
  if (Array.isArray(value))
    return value.length > 0 && value.every((item) => isAccepted(item, accepted));
  if (isObject(value)) return false;
  return accepted.has(typeof value === 'string' ? value : JSON.stringify(value));
}

/** Counts code points, so that a cut never splits one. */
function excessOf(text: string, maxLength: number): Span | undefined {
  if (text.length <= maxLength) return undefined;
  let start = 0;
  for (let kept = 0; kept < maxLength && start < text.length; kept++)
    start += (text.codePointAt(start) ?? 0) > 0xffff ? 2 : 1;
  return start < text.length ? { start, end: text.length } : undefined;
}
