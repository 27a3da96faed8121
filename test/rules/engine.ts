import { readParams, readResult } from '../../core/rules/fields.ts';
import { inspect } from '../../core/rules/inspect.ts';
import { levelsOf } from '../../core/rules/rulebook.ts';

export const rule = (id, action, match, fields) => ({ id, action, match, ...fields });

const summary = (verdict) => ({ rule: verdict?.rule.id, action: verdict?.action });

/** The decision on a call's arguments, and the arguments that would be sent. */
export function onArguments(rules, args) {
  const params = { name: 'tool', arguments: args };
  const verdict = inspect(params, readParams, levelsOf([rules], 'arguments'));
  return { ...summary(verdict), args: verdict ? verdict.message?.arguments : args };
}

export function onResult(rules, result) {
  const verdict = inspect(result, readResult, levelsOf([rules], 'results'));
  return { ...summary(verdict), result: verdict ? verdict.message : result };
}

export function onText(rules, text) {
  const { result, ...decision } = onResult(rules, { content: [{ type: 'text', text }] });
  return { ...decision, text: result?.content[0].text };
}
