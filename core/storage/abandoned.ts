// MongoDB keeps a dead client's transaction open for a minute or more, and with it the lock on
// all that it wrote, such as a team's spend. To end one is always safe: it had not committed.
import { setTimeout as sleep } from 'node:timers/promises';
import type { mongo } from 'mongoose';
import type { Logger } from 'pino';
import { answerTo, type Database } from './database.ts';

const LOOK_EVERY_MS = 2_500;
/** So it has sent nothing for 5 s, by when a call that waits for it has been given up. */
const IDLE_LOOKS = 3;

interface IdleTransaction {
  lsid: { id: mongo.UUID };
  transaction: { parameters: { txnNumber: number }; timeActiveMicros: number };
}

export async function keepEndingAbandonedTransactions(
  database: Database,
  log: Logger,
  signal: AbortSignal,
): Promise<void> {
  const transactions = new AbandonedTransactions(database);
  while (await sleep(LOOK_EVERY_MS, true, { signal }).catch(() => false)) {
    try {
      const count = await answerTo(transactions.look());
      if (count > 0) log.warn({ count }, 'Transactions that a process had left open were ended');
    } catch (error) {
      log.debug({ err: error }, 'Open transactions could not be looked at');
    }
  }
}

class AbandonedTransactions {
  readonly #client: mongo.MongoClient;
  #looksByState = new Map<string, number>();

  constructor(database: Database) {
    this.#client = database.getClient();
  }

  /** Needs no privilege, since a user may see and end their own. @returns how many it ended */
  async look(): Promise<number> {
    const admin = this.#client.db('admin');
    const { appName } = this.#client.options;
    const idle = await admin
      .aggregate<IdleTransaction>([
        { $currentOp: { idleSessions: true } },
        { $match: { appName, active: false, transaction: { $exists: true } } },
      ])
      .toArray();
    const looksAt = (each: IdleTransaction) => (this.#looksByState.get(stateOf(each)) ?? 0) + 1;
    const abandoned = idle.filter((each) => looksAt(each) >= IDLE_LOOKS);
    this.#looksByState = new Map(idle.map((each) => [stateOf(each), looksAt(each)]));
    if (abandoned.length > 0)
      await admin.command({ killSessions: abandoned.map(({ lsid: { id } }) => ({ id })) });
    return abandoned.length;
  }
}

/** Changes with every command that the transaction sends. */
function stateOf({ lsid, transaction }: IdleTransaction): string {
  return `${lsid.id.toHexString()} ${transaction.parameters.txnNumber} ${transaction.timeActiveMicros}`;
}
