// One decision. Every rule reads the message as it came, and redactions are made together at the
// end, so no rule can hide a match from another.
import type { JsonObject } from '../json/value.ts';
import { Budget, MAX_SEARCHES } from './budget.ts';
import { type CompiledRule, whole } from './compile.ts';
import type { Field, Reader } from './fields.ts';
import type { Rule, RuleAction } from './model.ts';
import { redact, type Redaction } from './redact.ts';
import type { Level } from './rulebook.ts';
import { matchesIn, type Span } from './search.ts';
import { append, sift, type Suspects } from './sift.ts';

export interface Verdict {
  /** The first rule that blocks, else the first that redacts, else the first that detects. */
  rule: Rule;
  /** The rule's own, except that to redact a key is to block. */
  action: RuleAction;
  /** What may go on; nothing, if it is blocked. */
  message?: JsonObject;
}

type Match = [field: Field, span: Span];

/** @returns nothing if no rule matches */
export function inspect(
  message: JsonObject,
  read: Reader,
  levels: Level[],
  budget = new Budget(),
): Verdict | undefined {
  const fields: Field[] = [];
  read(message, (field) => void fields.push(field));
  const suspects = sift(fields, levels);
  const redactions = new Map<Field, Redaction[]>();
  const first: Partial<Record<RuleAction, Rule>> = {};

  for (const level of levels) {
    for (const compiled of level.rules) {
      const { rule, patterns, marker } = compiled;
      const { action } = rule;
      if (action === 'detect' && (first.detect ?? first.redact)) continue;
      const failsClosed = budget.isSpent && patterns.length > 0;
      if (!failsClosed && !mayMatch(compiled, fields, suspects)) continue;

      const matches = matchesOf(compiled, fields, suspects, budget);
      if (action !== 'redact') {
        if (!failsClosed && matches.next().done) continue;
        if (action === 'block') return { rule, action };
        first.detect = rule;
        continue;
      }
      if (failsClosed) first.redact ??= rule;
      for (const [field, span] of matches) {
        // A pattern that matches between two characters has found nothing to hide.
        if (span.start === span.end && patterns.length > 0) continue;
        if (field.kind === 'key') first.block ??= rule;
        else append(redactions, field, { ...span, marker });
        first.redact ??= rule;
      }
    }
  }

  if (first.block) return { rule: first.block, action: 'block' };
  if (!first.redact) return first.detect && { rule: first.detect, action: 'detect', message };
  let index = 0;
  const redacted = read(message, ({ text }) => {
    const found = redactions.get(fields[index++] as Field);
    return found && redact(text, found);
  });
  return { rule: first.redact, action: 'redact', message: redacted };
}

/** Spares the usual rule, which has nothing to look at, the cost of starting to look. */
function mayMatch({ find, patterns }: CompiledRule, fields: Field[], suspects: Suspects): boolean {
  return (
    find !== undefined ||
    fields.length > MAX_SEARCHES ||
    (suspects.size > 0 && patterns.some((pattern) => suspects.has(pattern)))
  );
}

function* matchesOf(
  { covers, find, patterns }: CompiledRule,
  fields: Field[],
  suspects: Suspects,
  budget: Budget,
): Generator<Match> {
  if (find) {
    for (const field of fields) {
      const span = covers(field) && find(field);
      if (span) yield [field, span];
    }
  }
  for (const pattern of patterns) {
    for (const field of suspects.get(pattern) ?? []) {
      if (!covers(field)) continue;
      for (const span of matchesIn(field.text, pattern, budget)) yield [field, span];
    }
  }
  // Each argument string counts as a search. A result's do not, or a large table would never pass.
  if (patterns.length > 0 && fields.length > MAX_SEARCHES && fields.some(isArgumentString)) {
    const strings = fields.filter((field) => isArgumentString(field) && covers(field));
    for (const field of strings.slice(MAX_SEARCHES)) yield [field, whole(field.text)];
  }
}

function isArgumentString({ kind, argument }: Field): boolean {
  return kind === 'string' && argument !== undefined;
}
