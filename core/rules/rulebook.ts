import type { Target } from '../calls/call.ts';
import { digestOf } from '../json/canonical.ts';
import { governanceOf } from '../organization/governance.ts';
import type { Snapshot } from '../organization/snapshot.ts';
import { appliesTo, type CompiledRule, compileRule, type Phase } from './compile.ts';
import type { Rule } from './model.ts';
import { Sieve } from './sieve.ts';

/** One list of rules, ready for one phase. Lists compile apart, so all tools share the top one. */
export interface Level {
  rules: CompiledRule[];
  sieve: Sieve | undefined;
}

const compiledLevels: Record<Phase, WeakMap<Rule[], Level>> = {
  arguments: new WeakMap(),
  results: new WeakMap(),
};

/** The organization's rules, the connector's and the tool's, without the lists that are empty. */
export function rulesCovering(snapshot: Snapshot, { connector, tool }: Target): Rule[][] {
  return [governanceOf(snapshot).rules, connector.rules, tool?.declaration.rules].filter(
    (rules): rules is Rule[] => rules !== undefined && rules.length > 0,
  );
}

export function levelsOf(lists: Rule[][], phase: Phase): Level[] {
  return lists.map((list) => levelOf(list, phase)).filter(({ rules }) => rules.length > 0);
}

/** Names each argument rule by all that it says, so that a rule which was edited is a new one. */
export function argumentRuleDigests(snapshot: Snapshot, target: Target): string[] {
  return rulesCovering(snapshot, target)
    .flat()
    .filter((rule) => appliesTo(rule, 'arguments'))
    .map(digestOf);
}

export function withoutRules(levels: Level[], digests: string[]): Level[] {
  return levels
    .map(({ rules, sieve }) => ({
      rules: rules.filter(({ rule }) => !digests.includes(digestOf(rule))),
      sieve,
    }))
    .filter(({ rules }) => rules.length > 0);
}

function levelOf(list: Rule[], phase: Phase): Level {
  let level = compiledLevels[phase].get(list);
  if (!level) {
    const rules = list
      .filter((rule) => appliesTo(rule, phase))
      .map((rule) => compileRule(rule, phase));
    const patterns = rules.flatMap((rule) => rule.patterns);
    level = { rules, sieve: patterns.length > 0 ? new Sieve(patterns) : undefined };
    compiledLevels[phase].set(list, level);
  }
  return level;
}
