// Holds captured content against the rules that a file adds or changes. The others have had their
// turn, and the content is as they left it.
import type { Capture } from '../capture/capture.ts';
import { digestOf } from '../json/canonical.ts';
import { isObject, objectOrEmpty } from '../json/value.ts';
import { governanceOf } from '../organization/governance.ts';
import type { Snapshot } from '../organization/snapshot.ts';
import type { CallRecord } from '../records/model.ts';
import type { Phase } from '../rules/compile.ts';
import { readError, readParams, readResult } from '../rules/fields.ts';
import { inspect } from '../rules/inspect.ts';
import type { Rule, RuleAction } from '../rules/model.ts';
import { levelsOf } from '../rules/rulebook.ts';
import { targetOf } from './history.ts';

export interface RuleMatch {
  rule: string;
  action: RuleAction;
  phase: Phase;
}

export interface PastMatch {
  rule: string;
  action: RuleAction;
  change: 'edited' | 'dropped';
}

export function changesRules(running: Snapshot, next: Snapshot): boolean {
  return digestOfRules(running) !== digestOfRules(next);
}

export class RuleReplay {
  readonly #running: Snapshot;
  readonly #next: Snapshot;
  readonly #capture: Capture;
  readonly #newByResource = new Map<string, Rule[]>();

  constructor(running: Snapshot, next: Snapshot, capture: Capture) {
    this.#running = running;
    this.#next = next;
    this.#capture = capture;
  }

  /** The rule that acted on a call, if the file edits or drops it. What it matched was never kept. */
  outdatedMatchOf({ resource, rule, ruleAction }: CallRecord): PastMatch | undefined {
    if (rule === undefined || ruleAction === undefined) return undefined;
    const isNamed = ({ id }: Rule) => id === rule;
    if (!rulesOver(this.#next, resource).some(isNamed))
      return { rule, action: ruleAction, change: 'dropped' };
    return this.#newRulesOver(resource).some(isNamed)
      ? { rule, action: ruleAction, change: 'edited' }
      : undefined;
  }

  /** @returns nothing if new rules cover the call and its content was not kept */
  async matchesOf(record: CallRecord): Promise<RuleMatch[] | undefined> {
    const rules = this.#newRulesOver(record.resource);
    if (rules.length === 0) return [];
    const content = record.captured && (await this.#capture.read(record));
    if (!content) return undefined;

    const { arguments: sent, result, error } = content;
    const params = record.resource.startsWith('tool:') ? { arguments: sent } : objectOrEmpty(sent);
    const asked = inspect(params, readParams, levelsOf([rules], 'arguments'));
    const matches: RuleMatch[] = [];
    if (asked) matches.push({ rule: asked.rule.id, action: asked.action, phase: 'arguments' });
    const answer = error ?? result;
    if (asked?.action === 'block' || !isObject(answer)) return matches;
    const answered = inspect(answer, error ? readError : readResult, levelsOf([rules], 'results'));
    if (answered)
      matches.push({ rule: answered.rule.id, action: answered.action, phase: 'results' });
    return matches;
  }

  /** Always the same list, since a list is compiled once. */
  #newRulesOver(resource: string): Rule[] {
    let rules = this.#newByResource.get(resource);
    if (!rules) {
      const old = new Set(rulesOver(this.#running, resource).map(digestOf));
      rules = rulesOver(this.#next, resource).filter((rule) => !old.has(digestOf(rule)));
      this.#newByResource.set(resource, rules);
    }
    return rules;
  }
}

function rulesOver(snapshot: Snapshot, resource: string): Rule[] {
  const { connector, tool } = targetOf(snapshot, resource);
  return [governanceOf(snapshot), connector, tool?.declaration].flatMap(
    (owner) => owner?.rules ?? [],
  );
}

function digestOfRules(snapshot: Snapshot): string {
  const { connectors, tools } = snapshot;
  return digestOf({
    organization: governanceOf(snapshot).rules,
    connectors: Object.fromEntries(connectors.all().map(({ id, rules }) => [id, rules])),
    tools: Object.fromEntries(tools.all().map(({ id, declaration }) => [id, declaration?.rules])),
  });
}
