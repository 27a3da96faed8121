import { dateOf, type Moment } from './model.ts';

const MOST_LISTED = 1_000;

export type FindingKind =
  | 'changed'
  | 'inserted'
  | 'removed'
  | 'rolled_back'
  | 'link_forged'
  | 'links_removed'
  | 'tail_removed'
  | 'horizon_forged'
  | 'verification_forged'
  | 'head_unknown';

export interface Finding {
  kind: FindingKind;
  /** The id of a record or of a link, or a head. */
  where: string;
  message: string;
}

export class Findings {
  count = 0;
  readonly listed: Finding[] = [];

  add(kind: FindingKind, where: string, message: string): void {
    if (this.count++ < MOST_LISTED) this.listed.push({ kind, where, message });
  }

  ofRecord(kind: FindingKind, id: string, what: string): void {
    this.add(kind, id, `Record ${id}, of ${timeOf(id)}, ${what}.`);
  }
}

/** A forged id may hold no time. */
export function timeOf(id: Moment): string {
  return (/^[\da-f]{12}/.test(id) && dateOf(id).toJSON()) || 'an unknown time';
}
