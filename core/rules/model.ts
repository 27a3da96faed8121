/** The strongest first. */
export const RULE_ACTIONS = ['block', 'redact', 'detect'] as const;

export type RuleAction = (typeof RULE_ACTIONS)[number];

/** Exactly one is set. */
interface Matcher {
  regex?: string;
  maxLength?: number;
  allow?: string[];
  secrets?: true;
}

/** A rule as the organization's file states it. */
export interface Rule {
  id: string;
  action: RuleAction;
  /** Left out, both. */
  applies?: 'arguments' | 'results' | 'both';
  /** Limits it to one top-level argument. */
  argument?: string;
  match: Matcher;
}
