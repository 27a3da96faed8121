import { randomBytes } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { freePort } from '../support/ports.ts';
import { Sluice } from '../support/sluice.ts';
import { until } from './patience.ts';
import { startReplicaSet, startTemporal } from './servers.ts';

const random = () => randomBytes(20).toString('hex');

/** A Sluice process that knows whether it is meant to run. */
class Replica extends Sluice {
  /** When it was killed, each time. */
  killedAt = [];
  /** The exit codes of the times that it was ready and then ended unasked. */
  crashes = [];
  #life;

  constructor(env, role, logFile) {
    super(env, ['start', '--role', role]);
    this.logFile = logFile;
  }

  saveLog() {
    writeFileSync(this.logFile, this.output);
  }

  signal(name) {
    process.kill(this.pid, name);
  }

  async end(signal = 'SIGKILL') {
    if (!this.#life) return;
    this.#life = undefined;
    const code = await this.kill(signal);
    if (code !== 0) this.killedAt.push(Date.now());
  }

  /** As under any supervisor, a start that fails for want of MongoDB is tried again. */
  async whole() {
    if (this.#life) return;
    await until(`sluice ${this.args.join(' ')}`, () => this.start());
    const life = (this.#life = {});
    void this.exited.then((code) => {
      if (this.#life !== life) return;
      this.#life = undefined;
      this.crashes.push(code);
    });
  }
}

/** Two API and two worker processes, on a MongoDB and a Temporal that nothing else uses. */
export async function startCluster(folder, stack) {
  const [replicaSet, temporal] = await Promise.all([
    startReplicaSet(folder, stack),
    startTemporal(folder, stack),
  ]);
  const env = {
    MONGODB_URI: replicaSet.uri,
    TEMPORAL_ADDRESS: temporal.address,
    SLUICE_SECRET_KEY: random(),
    SLUICE_ADMIN_TOKEN: random(),
    SLUICE_LOG_LEVEL: 'debug',
    SLUICE_APPROVAL_EXPIRY_S: '15',
    SLUICE_REPAIR_EVERY_S: '3',
    CONNECTOR_CHECK_MIN: '0.5',
  };
  const replica = async (role, number) => {
    const settings = { ...env, SLUICE_PORT: String(await freePort()) };
    return new Replica(settings, role, join(folder, `${role}-${number}.log`));
  };
  const apis = [await replica('api', 1), await replica('api', 2)];
  const workers = [await replica('worker', 1), await replica('worker', 2)];
  const replicas = [...apis, ...workers];
  // So that a run can be followed, and looked into when it has failed.
  const saveLogs = () => replicas.forEach((each) => each.saveLog());
  const saving = setInterval(saveLogs, 5_000);
  stack.defer(async () => {
    clearInterval(saving);
    await Promise.all(replicas.map((each) => each.end()));
    saveLogs();
  });

  /** Starts whatever is down. */
  const whole = () => Promise.all([replicaSet, temporal, ...replicas].map((part) => part.whole()));
  await whole();
  return { env, replicaSet, temporal, apis, workers, replicas, whole };
}
