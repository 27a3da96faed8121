import type { CallRecord } from '../records/model.ts';
import type { Vault } from '../vault/vault.ts';
import type { SealedRecord } from './model.ts';
import { witnessOf } from './seal.ts';

/**
 * The next version of a record is made from what the database holds, such as an approval's copy of
 * it. Sealing that unchecked would let whoever can write there have any record rewritten.
 */
export function mayFollow(vault: Vault, stored: SealedRecord | null, next: CallRecord): boolean {
  if (!stored) return next.outcome === 'pending' && !next.intent;
  const isSameCall =
    stored.at?.valueOf() === next.at?.valueOf() &&
    stored.agent === next.agent &&
    stored.resource === next.resource;
  if (!isSameCall || !witnessOf(vault, stored)) return false;
  // The request for approval was stored after all, when its call had been given up as unrecorded.
  if (stored.outcome === 'rejected' && stored.errorCode === 'gateway_unavailable') return true;
  const isOpen = stored.outcome === 'pending' || stored.outcome === 'unknown';
  return isOpen && stored.approvalId === next.approvalId;
}
