import type { CallRecord } from '../records/model.ts';
import type { Vault } from '../vault/vault.ts';
import type { SealedRecord, Tip } from './model.ts';
import { hasMac, macOf } from './signatures.ts';

const TAG_CHARACTERS = 6;

/** What a record testifies to, besides itself. */
export interface Witness {
  /** The last link that its process had stored. */
  tip: Tip;
  /** A record that was durable before it, or nothing. */
  after: string;
}

export function sealRecord(
  vault: Vault,
  record: CallRecord,
  version: number,
  { tip, after }: Witness,
): SealedRecord {
  const sealed: SealedRecord = Object.assign({ _id: record._id }, record);
  sealed.version = version;
  sealed.seal = undefined;
  const place = `${vault.current}.${tip.chain}.${tip.number}.${tip.upTo}.${after}`;
  sealed.seal = `${place}.${macOf(vault, vault.current, `record ${place}`, sealed)}`;
  return sealed;
}

/** @returns nothing unless Sluice wrote the record just so */
export function witnessOf(vault: Vault, { seal, ...body }: SealedRecord): Witness | undefined {
  if (typeof seal !== 'string') return undefined;
  const cut = seal.lastIndexOf('.');
  const place = seal.slice(0, cut);
  const [key, chain = '', number, upTo = '', after = ''] = place.split('.');
  if (!hasMac(seal.slice(cut + 1), vault, Number(key), `record ${place}`, body)) return undefined;
  return { tip: { chain, number: Number(number), upTo }, after };
}

/** How a link lists one version of a record. The end of the seal tells two of one number apart. */
export function entryOf({
  _id,
  version = 0,
  seal = '',
}: Pick<SealedRecord, '_id' | 'version' | 'seal'>): string {
  return `${_id}:${version}:${seal.slice(-TAG_CHARACTERS)}`;
}

export function idIn(entry: string): string {
  return entry.slice(0, entry.indexOf(':'));
}

export function versionIn(entry: string): number {
  return Number(entry.slice(entry.indexOf(':') + 1, entry.lastIndexOf(':')));
}
