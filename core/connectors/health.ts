import { LRUCache } from 'lru-cache';
import { type Model, Schema } from 'mongoose';
import { usesOAuth } from '../oauth/model.ts';
import type { Database } from '../storage/database.ts';
import type { Connector } from './model.ts';
import type { ConnectionError } from './probe.ts';

export interface Health {
  _id: string;
  checkedAt: Date;
  succeededAt?: Date;
  error?: ConnectionError;
}

const healthSchema = new Schema<Health>({
  _id: String,
  checkedAt: Date,
  succeededAt: Date,
  error: Schema.Types.Mixed,
});

/** How each connector's last check went. It grants nothing, so it stays out of the snapshot. */
export class ConnectorHealth {
  readonly #health: Model<Health>;
  /** By connector uid, so that a burst of refused calls shares one write. */
  readonly #refusals = new LRUCache<string, Promise<void>>({ max: 1_000, ttl: 1_000 });

  constructor(database: Database) {
    this.#health = database.model('ConnectorHealth', healthSchema, 'connector_health');
  }

  async note(connector: Connector, error?: ConnectionError): Promise<void> {
    if (!error) this.#refusals.delete(connector.uid);
    const checkedAt = new Date();
    const update = error
      ? { checkedAt, error }
      : { checkedAt, succeededAt: checkedAt, $unset: { error: 1 } };
    await this.#health.updateOne({ _id: connector.uid }, update, { upsert: true });
  }

  /** For a credential that is refused between checks. It never rejects: the next check sees it too. */
  noteRefusal(connector: Connector, message: string): Promise<void> {
    const suggestsOAuth = usesOAuth(connector);
    const noting =
      this.#refusals.get(connector.uid) ??
      this.note(connector, { code: 'unauthorized', message, suggestsOAuth }).catch(() => {});
    this.#refusals.set(connector.uid, noting, { noUpdateTTL: true });
    return noting;
  }

  /** @returns health by connector uid */
  async of(connectors: Connector[]): Promise<Map<string, Health>> {
    const found = await this.#health
      .find({ _id: { $in: connectors.map(({ uid }) => uid) } })
      .lean();
    return new Map(found.map((health) => [health._id, health]));
  }

  async forget(connector: Connector): Promise<void> {
    await this.#health.deleteOne({ _id: connector.uid });
  }
}
