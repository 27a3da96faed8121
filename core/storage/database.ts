import mongoose, { type ClientSession, type Connection, type mongo } from 'mongoose';
import type { Logger } from 'pino';
import { StartupError } from '../problem.ts';

export type Database = Connection;

const CONNECT_ATTEMPTS = 10;
const TRANSACTION_TIMEOUT_MS = 20_000;
const QUERY_TIMEOUT_MS = 20_000;

export async function openDatabase(uri: string, log: Logger): Promise<Database> {
  try {
    const database = await connect(uri);
    database.on('disconnected', () => log.debug('MongoDB is disconnected'));
    database.on('error', (error: Error) => log.error({ err: error }, 'MongoDB failed'));
    await requireReplicaSet(database);
    return database;
  } catch (error) {
    if (error instanceof StartupError) throw error;
    throw new StartupError(`MongoDB cannot be reached (${(error as Error).message}).`);
  }
}

/** A call must hear of an outage within seconds, but on a busy machine a start can take longer. */
async function connect(uri: string): Promise<Database> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await mongoose
        .createConnection(uri, {
          appName: clientName(uri),
          // Nothing is written, not even an index, until the key and the format are checked.
          autoCreate: false,
          autoIndex: false,
          bufferCommands: false,
          ignoreUndefined: true,
          heartbeatFrequencyMS: 2_000,
          serverSelectionTimeoutMS: 3_000,
          writeConcern: { w: 'majority' },
        })
        .asPromise();
    } catch (error) {
      if (attempt === CONNECT_ATTEMPTS || !isOnlySlow(error)) throw error;
    }
  }
}

/** Organizations may share a server and a user, and each must know its own transactions. */
function clientName(uri: string): string {
  return `sluice ${/\/\/[^/]*\/([^?]*)/.exec(uri)?.[1] ?? ''}`.trim();
}

function isOnlySlow(error: unknown): boolean {
  if (!(error instanceof mongoose.Error.MongooseServerSelectionError)) return false;
  const { servers } = (error as unknown as { reason: mongo.TopologyDescription }).reason;
  return servers.values().every((server) => !server.error);
}

async function requireReplicaSet(database: Database): Promise<void> {
  const hello = await database.getClient().db('admin').command({ hello: 1 });
  if (hello.setName || hello.msg === 'isdbgrid') return;
  await database.close();
  throw new StartupError(
    'MONGODB_URI names a standalone server, and Sluice needs a replica set (one node is enough).',
  );
}

export function isConnected(database: Database): boolean {
  return database.readyState === mongoose.ConnectionStates.connected;
}

const commitListeners = new WeakMap<ClientSession, (() => void)[]>();

/** Within `inTransaction`: runs `listener` if this attempt is the one that commits. */
export function afterCommit(session: ClientSession, listener: () => void): void {
  commitListeners.get(session)?.push(listener);
}

/** `work` may run more than once, so it does nothing but read and write through `session`. */
export function inTransaction<Result>(
  database: Database,
  work: (session: ClientSession) => Promise<Result>,
): Promise<Result> {
  const giveUpAt = performance.now() + TRANSACTION_TIMEOUT_MS;
  const attempt = async (session: ClientSession) => {
    // Left alone, the driver would go on retrying long after the caller was told that it failed.
    if (performance.now() >= giveUpAt) throw lateError();
    commitListeners.set(session, []);
    const result = await work(session);
    if (!session.inTransaction()) commitListeners.delete(session);
    return result;
  };
  return within(
    TRANSACTION_TIMEOUT_MS,
    database.getClient().withSession(async (session) => {
      const result = await session.withTransaction(attempt);
      for (const listener of commitListeners.get(session) ?? []) listener();
      return result;
    }),
  );
}

/**
 * The driver has no deadline of its own, and waits for ever on a silent server or on a socket that
 * closed as it wrote. An operation that is given up on may still take effect.
 */
export function within<Result>(timeoutMs: number, operation: Promise<Result>): Promise<Result> {
  return new Promise((resolve, reject) => {
    const deadline = setTimeout(() => reject(lateError()), timeoutMs);
    void operation.then(resolve, reject).then(() => clearTimeout(deadline));
  });
}

/** For a query that a call or a workflow waits for, and that has no deadline of its own. */
export function answerTo<Result>(query: PromiseLike<Result>): Promise<Result> {
  return within(QUERY_TIMEOUT_MS, Promise.resolve(query));
}

function lateError(): Error {
  return new mongoose.MongooseError('MongoDB did not answer in time');
}

export function isDuplicateKey(error: unknown): boolean {
  return error instanceof mongoose.mongo.MongoServerError && error.code === 11000;
}

export function isDatabaseError(error: unknown): boolean {
  return error instanceof mongoose.mongo.MongoError || error instanceof mongoose.MongooseError;
}
