import { canOver, managesSettings } from '../session.ts';

/** @param team left out, for the whole organization */
export function mayAddFor(team?: string): boolean {
  if (!canOver('approvals.decide', { team })) return false;
  return managesSettings() || (team !== undefined && canOver('team.members.manage', { team }));
}
