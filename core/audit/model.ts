import { type mongo, Schema } from 'mongoose';
import { type CallRecord, RECORDS_COLLECTION } from '../records/model.ts';
import type { Database } from '../storage/database.ts';
import type { Signed } from './signatures.ts';

/** The first digits of an id, which are its time. Retention removes all that sorts below one. */
export type Moment = string;

const MOMENT_DIGITS = 12;

export interface SealedRecord extends CallRecord {
  /** Grows each time that the record is replaced. */
  version?: number;
  seal?: string;
}

/** How far a chain is known to have gone. */
export interface Tip {
  chain: string;
  number: number;
  /** Of the newest record in this link and all before it. */
  upTo: Moment;
  mac?: string;
}

/** The records that one process made durable in about a second. */
export type Link = Signed<{
  _id: string;
  chain: string;
  number: number;
  /** The MAC of the link before. */
  previous: string;
  /** The `upTo` of the link before, which proves whether retention may have removed it. */
  earlier: Moment;
  upTo: Moment;
  lowest: string;
  /** What `entryOf` makes of each record, with spaces between them. */
  entries: string;
}>;

type Horizon = Signed<{ _id: 'horizon'; before: Moment; days: number }>;

export type Verification = Signed<{
  _id: string;
  records: number;
  findings: number;
  tips: Tip[];
}>;

export interface AuditCollections {
  records: mongo.Collection<SealedRecord>;
  links: mongo.Collection<Link>;
  horizon: mongo.Collection<Horizon>;
  verifications: mongo.Collection<Verification>;
}

const LINKS_COLLECTION = 'request_links';

const linkSchema = new Schema({ _id: String, lowest: { type: String, index: true } });

export function declareLinkIndex(database: Database): void {
  database.model('RequestLink', linkSchema, LINKS_COLLECTION);
}

/** They read only what no failover can take back, whatever the address asks for. */
export function auditCollections(database: Database): AuditCollections {
  const db = database.getClient().db(database.name);
  const options = { readConcern: 'majority', readPreference: 'primary', bsonRegExp: true } as const;
  return {
    records: db.collection(RECORDS_COLLECTION, options),
    links: db.collection(LINKS_COLLECTION, options),
    horizon: db.collection('retention', options),
    verifications: db.collection('verifications', options),
  };
}

/** Sorts by chain, then by number. */
export function linkId({ chain, number }: Pick<Tip, 'chain' | 'number'>): string {
  return `${chain}/${String(number).padStart(10, '0')}`;
}

export function momentOf(id: string): Moment {
  return id.slice(0, MOMENT_DIGITS);
}

export function dateOf(id: string): Date {
  return new Date(Number.parseInt(momentOf(id), 16));
}
