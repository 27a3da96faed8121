import type { RateLimit } from '../limits/model.ts';
import type { Rule } from '../rules/model.ts';

export const CLASSIFICATIONS = ['data', 'decision', 'action'] as const;
export const ACTION_TYPES = [
  'read',
  'internal_write',
  'sends_outside',
  'publishes',
  'deletes',
  'financial',
] as const;
export const APPROVAL_MODES = ['required', 'two_approvers', 'none'] as const;
export const TOOL_STATES = [
  'matched',
  'undeclared',
  'drift',
  'missing',
  'disabled',
  'invalid',
] as const;

export type Classification = (typeof CLASSIFICATIONS)[number];
export type ActionType = (typeof ACTION_TYPES)[number];
export type ApprovalMode = (typeof APPROVAL_MODES)[number];
export type ToolState = (typeof TOOL_STATES)[number];

/** One version of a tool, as the server lists it. */
export interface Version {
  hash: string;
  /** JSON text, so that MongoDB changes no key and no number. */
  definition: string;
}

export type Discovered =
  (Version & { fault?: never }) | { fault: string; hash?: never; definition?: never };

/** A person's approval of one version of a tool. */
export interface Declaration {
  hash: string;
  /** What agents are served. A file gives only the hash, so this waits for the first match. */
  definition?: string;
  classification: Classification;
  actionType: ActionType;
  /** Left out, an action waits for a person and nothing else does. */
  approval?: ApprovalMode;
  rules?: Rule[];
  /** Whether a model call may run it without handing it back to the caller. */
  autoExecute?: boolean;
  /** Zero is a known price. Left out, the price is unknown. */
  costPerCallMicros?: number;
  /** For each agent that calls it. */
  rateLimit?: RateLimit;
}

export interface Tool {
  id: string;
  connector: string;
  name: string;
  publicName: string;
  discovered?: Discovered;
  declaration?: Declaration;
  /** When a discovery after the first last found it new or different. */
  changedAt?: string;
  disabled?: true;
  /** Found after the connector was first reviewed, and not yet looked at. */
  isNew?: true;
}

export type MatchedTool = Tool & {
  declaration: Required<Pick<Declaration, 'definition'>> & Declaration;
};

export function toolId(connector: string, name: string): string {
  return `${connector}/${name}`;
}

export function stateOf({ disabled, discovered, declaration }: Tool): ToolState {
  if (!discovered) return 'missing';
  if (discovered.fault !== undefined) return 'invalid';
  if (disabled) return 'disabled';
  if (!declaration) return 'undeclared';
  return declaration.hash === discovered.hash ? 'matched' : 'drift';
}

export function isMatched(tool: Tool): tool is MatchedTool {
  return stateOf(tool) === 'matched' && tool.declaration?.definition !== undefined;
}

export function approvalOf(
  declaration: Pick<Declaration, 'approval' | 'classification'>,
): ApprovalMode {
  return declaration.approval ?? (declaration.classification === 'action' ? 'required' : 'none');
}

/** How many people must approve a call that waits. */
export function approversOf({ approval }: Pick<Declaration, 'approval'>): number {
  return approval === 'two_approvers' ? 2 : 1;
}

export function defaultActionType(classification: Classification): ActionType {
  return classification === 'action' ? 'sends_outside' : 'read';
}
