// The MongoDB and Temporal of one run, as processes that it may kill.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, mkdirSync, openSync } from 'node:fs';
import { join } from 'node:path';
import { Connection } from '@temporalio/client';
import { mongo } from 'mongoose';
import { MONGOD, provideProgram, TEMPORAL } from '../../cli/embedded/programs.ts';
import { freePort } from '../support/ports.ts';
import { until } from './patience.ts';

const REPLICA_SET = 'chaos';

class Server {
  #command;
  #child;
  #exited;

  constructor(port, logFile, command) {
    this.address = `127.0.0.1:${port}`;
    this.logFile = logFile;
    this.#command = command;
  }

  get isRunning() {
    return this.#child?.exitCode === null && this.#child.signalCode === null;
  }

  /** Does nothing if it runs. */
  start() {
    if (this.isRunning) return;
    const { program, args, env } = this.#command;
    const log = openSync(this.logFile, 'a');
    this.#child = spawn(program, args, { env, stdio: ['ignore', log, log] });
    this.#exited = once(this.#child, 'exit');
    closeSync(log);
  }

  signal(name) {
    this.#child?.kill(name);
  }

  async stop(signal = 'SIGKILL') {
    this.signal(signal);
    await this.#exited;
  }
}

async function command({ address }, document) {
  await using client = new mongo.MongoClient(`mongodb://${address}`, {
    directConnection: true,
    serverSelectionTimeoutMS: 1_000,
    connectTimeoutMS: 1_000,
  });
  return await client.db('admin').command(document);
}

async function mongodIn(folder, name) {
  const port = await freePort();
  mkdirSync(join(folder, name));
  return new Server(port, join(folder, `${name}.log`), {
    program: await provideProgram(MONGOD, process.env),
    args: [
      `--dbpath=${join(folder, name)}`,
      '--bind_ip=127.0.0.1',
      `--port=${port}`,
      `--replSet=${REPLICA_SET}`,
      '--nounixsocket',
      '--quiet',
      '--oplogSize=512',
      '--wiredTigerCacheSizeGB=0.25',
      '--setParameter=diagnosticDataCollectionEnabled=false',
      '--setParameter=shutdownTimeoutMillisForSignaledShutdown=0',
    ],
    env: { GLIBC_TUNABLES: 'glibc.pthread.rseq=1' },
  });
}

/** Three members that hold data and vote. */
export async function startReplicaSet(folder, stack) {
  const members = await Promise.all([1, 2, 3].map((n) => mongodIn(folder, `mongodb-${n}`)));
  stack.defer(() => Promise.all(members.map((member) => member.stop())));
  const hello = (member) => command(member, { hello: 1 });

  const replicaSet = {
    members,
    uri: `mongodb://${members.map(({ address }) => address).join(',')}/sluice?replicaSet=${REPLICA_SET}`,
    primary: (among = members) =>
      until('a primary', () =>
        Promise.any(
          among.map(async (member) =>
            (await hello(member)).isWritablePrimary ? member : Promise.reject(),
          ),
        ),
      ),
    /** Resolves once another member has been elected. */
    async stepDown() {
      const former = await until('a step-down', async () => {
        const primary = await replicaSet.primary();
        await command(primary, { replSetStepDown: 6, secondaryCatchUpPeriodSecs: 5 });
        return primary;
      });
      return former !== (await replicaSet.primary()) || replicaSet.stepDown();
    },
    async whole() {
      await until(
        'all members of the replica set',
        async () => {
          for (const member of members) member.start();
          const states = await Promise.all(members.map(hello));
          const count = (state) => states.filter((each) => each[state]).length;
          return count('isWritablePrimary') === 1 && count('secondary') === members.length - 1;
        },
        300,
      );
    },
  };

  for (const member of members) member.start();
  await until('MongoDB to listen', () => Promise.all(members.map(hello)));
  await command(members[0], {
    replSetInitiate: {
      _id: REPLICA_SET,
      members: members.map(({ address }, _id) => ({ _id, host: address })),
      // A third of the defaults, so that a run spends its time on calls.
      settings: { electionTimeoutMillis: 3_000, heartbeatIntervalMillis: 700 },
    },
  });
  await replicaSet.whole();
  return replicaSet;
}

export async function startTemporal(folder, stack) {
  const port = await freePort();
  const server = new Server(port, join(folder, 'temporal.log'), {
    program: await provideProgram(TEMPORAL, process.env),
    args: [
      'server',
      'start-dev',
      `--db-filename=${join(folder, 'temporal.db')}`,
      '--ip=127.0.0.1',
      `--port=${port}`,
      '--headless',
      '--log-level=error',
    ],
    env: { HOME: folder, TEMPORAL_VERSION_CHECK_DISABLED: '1' },
  });
  stack.defer(() => server.stop());

  const whole = () =>
    until(
      'Temporal',
      async () => {
        server.start();
        const connection = Connection.lazy({ address: server.address, interceptors: [] });
        return connection.workflowService
          .describeNamespace({ namespace: 'default' })
          .finally(() => connection.close());
      },
      300,
    );
  await whole();
  return Object.assign(server, { whole });
}
