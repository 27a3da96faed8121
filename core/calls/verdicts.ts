import type { Eventually } from '../eventually.ts';
import { type Rule, RULE_ACTIONS } from '../rules/model.ts';
import type { Screened, Screening } from '../screening/screen.ts';
import type { Services } from '../services.ts';
import type { Call } from './call.ts';

export const BLOCKED = 'Tool invocation blocked by policy';

export function submit(
  call: Call,
  { screener }: Services,
  screening: Screening,
): Eventually<Screened> {
  return screener.screen(screening, {
    agent: call.agent.uid,
    connector: call.target.connector.uid,
  });
}

/** A record names one rule: of those with the strongest action, the first declared. */
export function note(
  { record }: Call,
  lists: Rule[][],
  { rule, action }: NonNullable<Screened['verdict']>,
): void {
  if (record.ruleAction) {
    const position = (id?: string) => lists.flat().findIndex((listed) => listed.id === id);
    const order =
      RULE_ACTIONS.indexOf(action) - RULE_ACTIONS.indexOf(record.ruleAction) ||
      position(rule.id) - position(record.rule);
    if (order >= 0) return;
  }
  record.rule = rule.id;
  record.ruleAction = action;
}
