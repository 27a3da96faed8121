// What people decide about tools in the console.
import { parseJson } from '../json/parse.ts';
import { objectOrEmpty } from '../json/value.ts';
import type { Draft } from '../organization/draft.ts';
import { Problem } from '../problem.ts';
import type { Listing } from './listing.ts';
import {
  type ActionType,
  type ApprovalMode,
  type Classification,
  type Declaration,
  type Tool,
  toolId,
  type Version,
} from './model.ts';
import { putTool } from './reconcile.ts';

export interface Review {
  state?: 'approved' | 'disabled';
  /** The version that the reviewer saw. */
  hash?: string;
  classification?: Classification;
  actionType?: ActionType;
  approval?: ApprovalMode;
  autoExecute?: boolean;
}

export type Tick = Omit<Review, 'state'> & { name: string };

export interface Suggestion {
  ticked: boolean;
  classification: Classification;
  actionType: ActionType;
}

/** Where a review starts. Only a tool that says it just reads starts as anything but an action. */
export function suggestionFor({ definition }: Version): Suggestion {
  const hints = objectOrEmpty(objectOrEmpty(parseJson(definition)).annotations);
  if (hints.destructiveHint === true)
    return { ticked: false, classification: 'action', actionType: 'deletes' };
  if (hints.readOnlyHint === true)
    return { ticked: true, classification: 'data', actionType: 'read' };
  return { ticked: true, classification: 'action', actionType: 'sends_outside' };
}

export function approveTicked(
  draft: Draft,
  connector: string,
  listings: Listing[],
  ticks?: Tick[],
): void {
  const suggested = () =>
    listings.filter(
      ({ discovered }) => discovered.fault === undefined && suggestionFor(discovered).ticked,
    );
  for (const { name, ...review } of ticks ?? suggested().map(({ name }): Tick => ({ name }))) {
    if (!draft.get('tools', toolId(connector, name))) {
      const message = `The server does not list a tool "${name}".`;
      throw review.hash ? Problem.conflict('tool_changed', message) : Problem.invalid(message);
    }
    reviewTool(draft, connector, name, { ...review, state: 'approved' });
  }
}

export function reviewTool(draft: Draft, connector: string, name: string, review: Review): void {
  const tool = { ...draft.require('tools', toolId(connector, name)) };
  if (review.hash !== undefined && review.hash !== tool.discovered?.hash) {
    throw Problem.conflict(
      'tool_changed',
      `Tool "${name}" changed since you read it; review it again.`,
    );
  }
  if (review.state) {
    tool.isNew = undefined;
    tool.disabled = review.state === 'disabled' || undefined;
  }
  if (review.state === 'approved') tool.declaration = approve(tool);
  // Disabling a tool that the server has dropped withdraws its approval.
  if (review.state === 'disabled' && !tool.discovered) tool.declaration = undefined;

  if (
    (review.classification ?? review.actionType ?? review.approval ?? review.autoExecute) !==
    undefined
  ) {
    if (!tool.declaration)
      throw Problem.conflict('not_approved', `Approve tool "${name}" before you classify it.`);
    tool.declaration = reclassify(tool.declaration, review);
  }
  putTool(draft, tool);
}

function approve({ name, discovered, declaration }: Tool): Declaration {
  if (!discovered)
    throw Problem.conflict('tool_missing', `The server no longer lists tool "${name}".`);
  if (discovered.fault !== undefined)
    throw Problem.conflict('tool_invalid', `Tool "${name}" is malformed. ${discovered.fault}`);
  if (declaration?.hash === discovered.hash) return declaration;
  const { classification, actionType } = suggestionFor(discovered);
  if (declaration && stopsReading(declaration, classification)) {
    const approval = declaration.approval === 'two_approvers' ? declaration.approval : undefined;
    return { classification, actionType, approval, ...discovered };
  }
  return { classification, actionType, ...declaration, ...discovered };
}

/** It ran unattended on the strength of a hint that it no longer gives, so its review starts over. */
function stopsReading(
  { definition, hash, classification }: Declaration,
  suggested: Classification,
): boolean {
  const saidItReads =
    definition !== undefined && suggestionFor({ definition, hash }).classification === 'data';
  return saidItReads && classification !== 'action' && suggested === 'action';
}

/** A waiver given to a tool that reads says nothing of the action that it becomes. */
function reclassify(declaration: Declaration, review: Review): Declaration {
  const kind = classify(declaration, review);
  const becomesAction = kind.classification === 'action' && declaration.classification !== 'action';
  const kept = becomesAction && declaration.approval === 'none' ? undefined : declaration.approval;
  const autoExecute = review.autoExecute ?? declaration.autoExecute;
  return { ...declaration, ...kind, approval: review.approval ?? kept, autoExecute };
}

type Kind = Pick<Declaration, 'classification' | 'actionType'>;

/** `read` goes with data and decisions, every other type with actions; one follows the other. */
function classify(current: Kind, { classification, actionType }: Partial<Kind>): Kind {
  const agree = (kind: Kind) => (kind.classification === 'action') !== (kind.actionType === 'read');
  const wanted = {
    classification: classification ?? current.classification,
    actionType: actionType ?? current.actionType,
  };
  if (agree(wanted)) return wanted;
  if (classification && actionType) {
    throw Problem.invalid(
      `Action type "${actionType}" does not go with "${classification}": "read" is for data and decisions, and the others are for actions.`,
    );
  }
  if (actionType) return { actionType, classification: actionType === 'read' ? 'data' : 'action' };
  return { ...wanted, actionType: classification === 'action' ? 'sends_outside' : 'read' };
}
