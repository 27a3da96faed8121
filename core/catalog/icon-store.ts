import { hash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Model, Schema } from 'mongoose';
import pLimit from 'p-limit';
import type { Connector } from '../connectors/model.ts';
import type { Trust } from '../outbound/address.ts';
import type { Foundation } from '../services.ts';
import { download, DownloadFailure } from './download.ts';
import { type Icon, readFetchedIcon } from './icons.ts';

const FETCH_LIMITS = { maxBytes: 512 * 1024, timeoutMs: 10_000 };
const FETCHES_IN_PARALLEL = 8;
/** A browser has few connections, so a slow icon must let go of one. The fetch goes on. */
const WAIT_MS = 2_000;
const RETRY_AFTER_MS = 24 * 3_600_000;

interface StoredIcon {
  _id: string;
  /** Left out after a fetch that found no icon. */
  type?: string;
  bytes?: Buffer;
  /** For an upload, its connector's: a later one of the same name does not inherit it. */
  createdAt?: string;
  expiresAt?: Date;
}

const iconSchema = new Schema<StoredIcon>({
  _id: String,
  type: { type: String },
  bytes: Buffer,
  createdAt: String,
  expiresAt: { type: Date, expires: 0 },
});

function iconOf(stored: StoredIcon | null): Icon | undefined {
  return stored?.type && stored.bytes ? { type: stored.type, bytes: stored.bytes } : undefined;
}

export class IconStore {
  readonly #foundation: Foundation;
  readonly #offline: boolean;
  readonly #icons: Model<StoredIcon>;
  readonly #fetching = new Map<string, Promise<Icon | undefined>>();
  readonly #inTurn = pLimit(FETCHES_IN_PARALLEL);

  constructor(foundation: Foundation, offline: boolean) {
    this.#foundation = foundation;
    this.#offline = offline;
    this.#icons = foundation.database.model('Icon', iconSchema, 'icons');
  }

  async upload({ id, createdAt }: Connector, icon: Icon): Promise<void> {
    const key = { _id: `connector:${id}` };
    await this.#icons.updateOne(key, { ...icon, createdAt }, { upsert: true });
  }

  async removeUpload(connector: string): Promise<void> {
    await this.#icons.deleteOne({ _id: `connector:${connector}` });
  }

  async uploaded({ id, createdAt }: Connector): Promise<Icon | undefined> {
    return iconOf(await this.#icons.findOne({ _id: `connector:${id}`, createdAt }));
  }

  /** Fetched the first time that it is asked for, and kept. */
  fetched(url: string, trust: Trust): Promise<Icon | undefined> {
    const id = `${trust}:${hash('sha256', url)}`;
    const fetching =
      this.#fetching.get(id) ??
      this.#findOrFetch(id, new URL(url), trust).finally(() => this.#fetching.delete(id));
    this.#fetching.set(id, fetching);
    return Promise.race([fetching, sleep(WAIT_MS, undefined, { ref: false })]);
  }

  async #findOrFetch(_id: string, url: URL, trust: Trust): Promise<Icon | undefined> {
    const stored = await this.#icons.findById(_id);
    if (stored || this.#offline) return iconOf(stored);

    const { outbound, stopping: signal } = this.#foundation;
    const icon = await this.#inTurn(() =>
      download(outbound, url, { ...FETCH_LIMITS, trust, signal }),
    )
      .then(readFetchedIcon)
      .catch((error: unknown) => {
        if (error instanceof DownloadFailure) return undefined;
        throw error;
      });
    const outcome = icon ?? { expiresAt: new Date(Date.now() + RETRY_AFTER_MS) };
    await this.#icons.updateOne({ _id }, { $setOnInsert: outcome }, { upsert: true });
    return icon;
  }
}
