import { type Model, Schema } from 'mongoose';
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

  constructor(database: Database) {
    this.#health = database.model('ConnectorHealth', healthSchema, 'connector_health');
  }

  async note(connector: Connector, error?: ConnectionError): Promise<void> {
    const checkedAt = new Date();
    const update = error
      ? { checkedAt, error }
      : { checkedAt, succeededAt: checkedAt, $unset: { error: 1 } };
    await this.#health.updateOne({ _id: connector.uid }, update, { upsert: true });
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
