import type { Model } from 'mongoose';
import type { Logger } from 'pino';
import { newId } from '../storage/ids.ts';
import type { Actor, TrailEntry } from './model.ts';

const WINDOW_MS = 3_600_000;
const ENTRIES_A_WINDOW = 200;
const ENTRIES_AN_ADDRESS = 50;
const WRITE_EVERY_MS = 250;
const KEPT_MS = 90 * 24 * 3_600_000;
const MAX_TEXT = 200;

const SUMMARIES = {
  sign_in: 'Tried to sign in',
  sso: 'Tried to sign in with single sign-on',
  token: 'Tried to use a token',
  code: 'Tried to redeem an authorization code',
  link: 'Tried to open an invitation, reset or set-up link',
  permission: 'Tried to act without the permission',
  more: 'Further refusals',
};

export interface Refusal {
  what: Exclude<keyof typeof SUMMARIES, 'more'>;
  /** In Sluice's own words. Never the token, code or password itself. */
  reason: string;
  address?: string;
  /** The account, client or route that it was aimed at. */
  target?: string;
  /** Who it was, if that is proven. */
  actor?: Actor;
}

type Noted = Omit<Refusal, 'what'> & { what: keyof typeof SUMMARIES };

const TOO_MANY = 'There were too many different refusals in this hour to list each.';

/**
 * Records what was refused. Like refusals within an hour share an entry that counts them, and a
 * process makes only so many entries an hour, so strangers can fill neither disk nor memory.
 */
export class Refusals {
  readonly #entries: Model<TrailEntry>;
  readonly #log: Logger;
  readonly #window = new Map<string, TrailEntry>();
  readonly #unwritten = new Set<TrailEntry>();
  readonly #madeBy = new Map<string | undefined, number>();
  #windowEndsAt = 0;
  #timer: NodeJS.Timeout | undefined;

  constructor(entries: Model<TrailEntry>, log: Logger) {
    this.#entries = entries;
    this.#log = log;
  }

  /** Returns at once: an answer never waits for this. */
  note(refusal: Refusal): void {
    if (Date.now() >= this.#windowEndsAt) {
      this.#windowEndsAt = Date.now() + WINDOW_MS;
      this.#window.clear();
      this.#madeBy.clear();
    }
    const entry = this.#window.get(keyOf(refusal)) ?? this.#entryFor(this.#withinBounds(refusal));
    entry.count = (entry.count ?? 0) + 1;
    this.#unwritten.add(entry);
    this.#timer ??= setTimeout(() => void this.flush(), WRITE_EVERY_MS).unref();
  }

  async flush(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const writes = [...this.#unwritten].map(({ _id, count, ...entry }) => ({
      updateOne: {
        filter: { _id },
        update: { $setOnInsert: entry, $max: { count } },
        upsert: true,
      },
    }));
    this.#unwritten.clear();
    if (writes.length === 0) return;
    await this.#entries
      .bulkWrite(writes)
      .catch((error: unknown) => this.#log.warn({ err: error }, 'Refusals were not recorded'));
  }

  #withinBounds(refusal: Refusal): Noted {
    const { address } = refusal;
    if (this.#window.size >= ENTRIES_A_WINDOW) return { what: 'more', reason: TOO_MANY };
    const made = this.#madeBy.get(address) ?? 0;
    if (made >= ENTRIES_AN_ADDRESS) return { what: 'more', reason: TOO_MANY, address };
    this.#madeBy.set(address, made + 1);
    return refusal;
  }

  #entryFor(noted: Noted): TrailEntry {
    const { what, reason, address, target, actor } = noted;
    const entry = this.#window.get(keyOf(noted)) ?? {
      _id: newId(),
      at: new Date(),
      actor: { via: 'stranger', name: 'Not signed in', ...actor, address },
      action: `refused ${what}`,
      summary: SUMMARIES[what],
      target: target?.slice(0, MAX_TEXT),
      outcome: 'refused',
      reason: reason.slice(0, MAX_TEXT),
      changes: [],
      expiresAt: new Date(Date.now() + KEPT_MS),
    };
    this.#window.set(keyOf(noted), entry);
    return entry;
  }
}

function keyOf({ what, reason, address, target, actor }: Noted): string {
  const texts = [reason, target].map((text) => text?.slice(0, MAX_TEXT));
  return JSON.stringify([what, address, actor?.person, ...texts]);
}
