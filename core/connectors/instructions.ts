// A server's instructions reach agents only in a version that a person approved.
import { digestOf } from '../json/canonical.ts';
import { managedByFile } from '../organization/names.ts';
import { Problem } from '../problem.ts';
import type { Connector } from './model.ts';

/** People keep this in their files, so the formula is a stored format. */
export function hashInstructions(text: string | undefined): string {
  return digestOf(text ?? null);
}

/** Of the versions at hand, the one that the file names, or else the one that is approved already. */
export function approvedInstructions({
  instructions,
  instructionsHash,
  discovery,
}: Pick<Connector, 'instructions' | 'instructionsHash' | 'discovery'>): string | undefined {
  if (instructionsHash === undefined) return instructions;
  return [instructions, discovery?.instructions].find(
    (text) => hashInstructions(text) === instructionsHash,
  );
}

/** @returns the server's current instructions, if these are the ones that the reviewer saw */
export function reviewedInstructions(connector: Connector, seenHash: string): string | undefined {
  if (connector.instructionsHash !== undefined) throw managedByFile('instructionsHash');
  const current = connector.discovery?.instructions;
  if (hashInstructions(current) === seenHash) return current;
  throw Problem.conflict(
    'instructions_changed',
    "The server's instructions changed since you read them.",
  );
}
