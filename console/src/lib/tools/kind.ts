import type { Tool } from '../api/types.ts';

/** What a person decides about a tool, besides that it may be used. */
export type Kind = {
  [Key in 'classification' | 'action_type' | 'approval']: NonNullable<Tool[Key]>;
};

export function kindOf({
  classification,
  action_type,
  approval,
}: Pick<Tool, keyof Kind>): Kind | undefined {
  return classification && action_type && approval
    ? { classification, action_type, approval }
    : undefined;
}

export function usualApproval(classification: Kind['classification']): Kind['approval'] {
  return classification === 'action' ? 'required' : 'none';
}

/** A tool that becomes an action always starts by waiting for a person. */
export function reclassified(kind: Kind, classification: Kind['classification']): Kind {
  const isAction = classification === 'action';
  if (isAction === (kind.classification === 'action')) return { ...kind, classification };
  return {
    classification,
    action_type: isAction ? 'sends_outside' : 'read',
    approval: kind.approval === 'two_approvers' ? kind.approval : usualApproval(classification),
  };
}

/** Stores no waiver that nobody asked for: it would outlive a later change back to an action. */
export function changeTo(chosen: Kind, stored: Pick<Tool, keyof Kind>): Partial<Kind> {
  const waives =
    chosen.classification === 'action' ||
    (chosen.classification === stored.classification && stored.approval !== 'none');
  return {
    ...chosen,
    approval: chosen.approval !== 'none' || waives ? chosen.approval : undefined,
  };
}
