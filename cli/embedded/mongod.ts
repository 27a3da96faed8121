import { mkdirSync } from 'node:fs';
import { mongo } from 'mongoose';
import type { Logger } from 'pino';
import type { Settings } from '../settings.ts';
import { Child } from './child.ts';
import type { DataFolder } from './data-folder.ts';
import { LOOPBACK, steadyPort } from './ports.ts';
import { MONGOD, provideProgram } from './programs.ts';
import { keepCommitsPrompt } from './prompt-commits.ts';

const USER = 'sluice';
const REPLICA_SET = 'sluice';
const PASSWORD_FILE = 'mongodb.password';
const KEY_FILE = 'mongodb.key';

/** The address of the MongoDB that runs, or last ran, in a data folder. */
export function embeddedMongoUri(folder: DataFolder): string | undefined {
  const port = folder.read('mongodb.port');
  const password = folder.read(PASSWORD_FILE);
  return (
    port &&
    password &&
    `mongodb://${USER}:${password}@${LOOPBACK}:${port}/sluice?authSource=admin&directConnection=true`
  );
}

/** Runs a one-node replica set on loopback, which gives change streams and transactions. */
export async function startMongod(
  folder: DataFolder,
  settings: Settings,
  log: Logger,
  stack: AsyncDisposableStack,
): Promise<string> {
  const program = await provideProgram(MONGOD, settings);
  const child = stack.use(new Child('mongodb', folder, log));
  await child.stop();

  const port = await steadyPort(folder, 'mongodb');
  const password = folder.secret(PASSWORD_FILE);
  folder.secret(KEY_FILE);
  mkdirSync(folder.path('mongodb'), { recursive: true });
  const args = [
    `--dbpath=${folder.path('mongodb')}`,
    `--keyFile=${folder.path(KEY_FILE)}`,
    `--bind_ip=${LOOPBACK}`,
    `--port=${port}`,
    `--replSet=${REPLICA_SET}`,
    '--nounixsocket',
    '--quiet',
    '--oplogSize=1024',
    '--wiredTigerCacheSizeGB=1',
    '--setParameter=diagnosticDataCollectionEnabled=false',
    '--setParameter=shutdownTimeoutMillisForSignaledShutdown=0',
  ];
  // Without this, MongoDB 8.0 stops at start on some Linux kernels.
  const env = { GLIBC_TUNABLES: 'glibc.pthread.rseq=1' };
  await child.start({ program, args, env }, () => bringUp(`${LOOPBACK}:${port}`, password));
  const uri = embeddedMongoUri(folder) ?? '';
  stack.use(keepCommitsPrompt(uri));
  return uri;
}

/** Takes the next step towards a writable server with our user, from wherever a crash left off. */
async function bringUp(host: string, password: string): Promise<void> {
  const options = { directConnection: true, serverSelectionTimeoutMS: 200 };
  const members = [{ _id: 0, host }];
  await using anonymous = new mongo.MongoClient(`mongodb://${host}`, options);
  await using signedIn = new mongo.MongoClient(`mongodb://${USER}:${password}@${host}`, options);

  const hello = await anonymous.db('admin').command({ hello: 1 });
  if (!hello.setName) {
    await anonymous
      .db('admin')
      .command({ replSetInitiate: { _id: REPLICA_SET, members } })
      // It was set up before, on a port that is now taken.
      .catch(() =>
        signedIn
          .db('admin')
          .command({ replSetReconfig: { _id: REPLICA_SET, version: 1, members }, force: true }),
      );
  }
  if (!hello.isWritablePrimary) throw new Error('MongoDB is not primary yet');
  await signedIn
    .db('admin')
    .command({ ping: 1 })
    .catch(() =>
      anonymous.db('admin').command({ createUser: USER, pwd: password, roles: ['root'] }),
    );
}
