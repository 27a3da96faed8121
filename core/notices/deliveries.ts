import { type Model, Schema } from 'mongoose';
import { answerTo, type Database } from '../storage/database.ts';
import type { Delivery } from './model.ts';

const KEPT_FOR_SECONDS = 90 * 24 * 3_600;
/** Both stay far below a worker's activity slots, so that silent channels leave room for dispatches. */
const MOST_SENDING = 500;
const MOST_SENDING_A_CHANNEL = 50;

const deliverySchema = new Schema<Delivery>(
  {
    _id: String,
    approvalId: { type: String, index: true, sparse: true },
    channel: String,
    channelUid: String,
    kind: String,
    event: String,
    state: String,
    createdAt: { type: Date, expires: KEPT_FOR_SECONDS },
    attempts: Number,
    attemptedAt: Date,
    retryAt: Date,
    problem: String,
    reached: { type: [String], default: undefined },
    isLastOfBurst: Boolean,
  },
  { versionKey: false },
).index({ channelUid: 1, attemptedAt: -1 });

export class Deliveries {
  readonly #deliveries: Model<Delivery>;
  readonly #sending = new Set<{ channelUid: string }>();

  constructor(database: Database) {
    this.#deliveries = database.model('Delivery', deliverySchema, 'notice_deliveries');
  }

  get(id: string): Promise<Delivery | null> {
    return answerTo(this.#deliveries.findById(id).lean());
  }

  ofApproval(approvalId: string): Promise<Delivery[]> {
    return answerTo(
      this.#deliveries.find({ approvalId }).sort({ createdAt: 1, channel: 1 }).lean(),
    );
  }

  /** Those that were last attempted, newest first. */
  latestOf(channelUid: string, limit: number): Promise<Delivery[]> {
    return answerTo(
      this.#deliveries
        .find({ channelUid, attemptedAt: { $gt: new Date(0) } })
        .sort({ attemptedAt: -1 })
        .limit(limit)
        .lean(),
    );
  }

  /** One that is there already stays as it is. */
  async add(deliveries: Delivery[]): Promise<void> {
    const writes = deliveries.map(({ _id, ...fields }) => ({
      updateOne: { filter: { _id }, update: { $setOnInsert: fields }, upsert: true },
    }));
    await answerTo(this.#deliveries.bulkWrite(writes));
  }

  async replace(delivery: Delivery): Promise<void> {
    await answerTo(this.#deliveries.replaceOne({ _id: delivery._id }, delivery, { upsert: true }));
  }

  /** @returns nothing while this process has too many notices under way */
  takeSlot(channelUid: string): Disposable | undefined {
    const onChannel = [...this.#sending].filter((slot) => slot.channelUid === channelUid);
    if (this.#sending.size >= MOST_SENDING || onChannel.length >= MOST_SENDING_A_CHANNEL)
      return undefined;
    const slot = { channelUid };
    this.#sending.add(slot);
    return { [Symbol.dispose]: () => void this.#sending.delete(slot) };
  }
}
