import type { Rule } from '../rules/model.ts';
import type { Snapshot } from './snapshot.ts';

/** What holds for the whole organization. There is one such row. */
export interface Governance {
  id: 'governance';
  rules: Rule[];
  /** Whether records keep arguments and results. */
  capture: boolean;
  /** Set while the file states `capture`, which the console then cannot switch. */
  isCaptureDeclared?: true;
  /** The last file that changed anything. */
  appliedFile?: { name: string; sha256: string; at: string; revision: number };
}

const DEFAULTS: Governance = { id: 'governance', rules: [], capture: false };

export function governanceOf(snapshot: Snapshot): Governance {
  return snapshot.governance.get(DEFAULTS.id) ?? DEFAULTS;
}
