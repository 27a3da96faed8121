// Sends the records on from MongoDB's log, and not from the calls. While the collector is away
// they wait in the database, and the process holds one batch.
import { setTimeout as sleep } from 'node:timers/promises';
import type { mongo } from 'mongoose';
import { isHistoryLost } from '../observe/changes.ts';
import { type CallRecord, RECORDS_COLLECTION } from '../records/model.ts';
import type { Services } from '../services.ts';
import { answerTo, isDuplicateKey } from '../storage/database.ts';

const BATCH = 500;
const PAUSE_MS = 1_000;
const LEASE_MS = 30_000;
const PLACE_ID = 'otlp';

/** Resolves once the collector has taken them all. */
export type SendRecords = (records: CallRecord[]) => Promise<void>;

interface Place {
  _id: string;
  /** The one worker that sends. */
  holder: string;
  heldUntil: Date;
  /** Where to start until a first batch has been taken. */
  startAt: mongo.Timestamp;
  resumeAfter?: mongo.ResumeToken;
}

type Change = { _id: mongo.ResumeToken; fullDocument?: CallRecord | null };

export class RecordStream {
  readonly #services: Services;
  readonly #send: SendRecords;
  readonly #places: mongo.Collection<Place>;
  #isFailing = false;

  constructor(services: Services, send: SendRecords) {
    const { database } = services;
    this.#services = services;
    this.#send = send;
    this.#places = database.getClient().db(database.name).collection('record_streams');
  }

  async run(): Promise<void> {
    const { log, stopping } = this.#services;
    while (!stopping.aborted) {
      await this.#follow().catch((error: unknown) => {
        if (!this.#isFailing && !stopping.aborted)
          log.warn(
            { err: error },
            'Records are not reaching the collector, and wait until they do',
          );
        this.#isFailing = true;
      });
      await sleep(PAUSE_MS, undefined, { signal: stopping }).catch(() => {});
    }
  }

  async #follow(): Promise<void> {
    const { database, log, stopping } = this.#services;
    const place = await this.#hold({});
    if (!place) return;
    const start = place.resumeAfter
      ? { startAfter: place.resumeAfter }
      : { startAtOperationTime: place.startAt };
    const stream = database
      .collection(RECORDS_COLLECTION)
      .watch<CallRecord, Change>(
        [{ $match: { operationType: { $in: ['insert', 'replace', 'update'] } } }],
        {
          ...start,
          fullDocument: 'updateLookup',
          batchSize: BATCH,
          maxAwaitTimeMS: 1,
        },
      );
    try {
      while (!stopping.aborted) {
        const records = await nextBatch(stream);
        if (records.length > 0) await this.#send(records);
        if (!(await this.#hold({ resumeAfter: stream.resumeToken }))) return;
        if (this.#isFailing) log.info('Records reach the collector again');
        this.#isFailing = false;
        if (records.length < BATCH) await sleep(PAUSE_MS, undefined, { signal: stopping });
      }
    } catch (error) {
      if (!isHistoryLost(error)) throw error;
      log.error('MongoDB’s log no longer holds the records that the collector missed: export them');
      await answerTo(this.#places.deleteOne({ _id: PLACE_ID }));
    } finally {
      await stream.close();
    }
  }

  /** @returns nothing if another worker is sending */
  async #hold(progress: Pick<Place, 'resumeAfter'>): Promise<Place | null> {
    const holder = this.#services.presence.processId;
    try {
      return await answerTo(
        this.#places.findOneAndUpdate(
          { _id: PLACE_ID, $or: [{ holder }, { heldUntil: { $lt: new Date() } }] },
          [
            { $set: { holder, heldUntil: new Date(Date.now() + LEASE_MS), ...progress } },
            { $set: { startAt: { $ifNull: ['$startAt', '$$CLUSTER_TIME'] } } },
          ],
          { upsert: true, returnDocument: 'after' },
        ),
      );
    } catch (error) {
      if (isDuplicateKey(error)) return null;
      throw error;
    }
  }
}

async function nextBatch(stream: mongo.ChangeStream<CallRecord, Change>): Promise<CallRecord[]> {
  const records: CallRecord[] = [];
  while (records.length < BATCH) {
    const change = await answerTo(stream.tryNext());
    if (!change) break;
    if (change.fullDocument) records.push(change.fullDocument);
  }
  return records;
}
