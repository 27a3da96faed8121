// Sealing a record, and the four commands of operations, with process start included.
import { mkdtempDisposableSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Chain } from '../../../core/audit/chain.ts';
import { Recorder } from '../../../core/records/recorder.ts';
import { openDatabase } from '../../../core/storage/database.ts';
import { Keyring } from '../../../core/vault/keyring.ts';
import { aRecord, log } from '../../audit/ledger.ts';
import { startSluice } from '../../support/sluice.ts';
import { printTable, seededRandom, seededText, timeEach } from '../scenario.ts';

const BATCH = 1_000;

export default async function audit() {
  const rows = [];
  for (const records of [10_000, 100_000]) rows.push(await measure(records));
  printTable('Audit and backup: one run each, commands in milliseconds', rows);
}

async function measure(records) {
  await using sluice = await startSluice({ role: 'api' });
  using folder = mkdtempDisposableSync(join(tmpdir(), 'sluice-bench-'));
  const file = join(folder.path, 'bench.backup');
  const sealing = await fill(sluice.env, records);
  const time = async (args, expected) => {
    const [milliseconds] = await timeEach(1, async () => {
      const { code, stdout, stderr } = await sluice.command(args);
      if (code !== 0 || !stdout.includes(expected)) throw new Error(stdout + stderr);
    });
    return milliseconds;
  };

  const row = {
    records,
    'µs to seal one': sealing,
    'audit:verify': await time(['audit:verify'], `Checked ${records.toLocaleString('en')} records`),
    'secrets:rotate': await time(['secrets:rotate'], 'data key 2'),
    backup: await time(['backup', file], 'Saved'),
    'its MB': statSync(file).size / 1e6,
  };
  await sluice.kill('SIGTERM');
  return { ...row, restore: await time(['restore', file, '--replace'], 'Restored') };
}

/** @returns the microseconds that sealing one record takes */
async function fill({ MONGODB_URI, SLUICE_SECRET_KEY }, count) {
  const random = seededRandom();
  const names = Array.from({ length: 200 }, () => seededText(12, random).replaceAll(' ', '-'));
  const name = () => names[Math.floor(random() * names.length)];
  const batch = () =>
    Array.from({ length: BATCH }, () =>
      aRecord({ agent: name(), resource: `tool:${name()}/${name()}`, durationMs: random() * 90 }),
    );

  const database = await openDatabase(MONGODB_URI, log);
  const { vault } = await Keyring.unlock(database, () => [SLUICE_SECRET_KEY]);
  const recorder = new Recorder(database, vault, log);
  for (let written = 0; written < count; written += BATCH)
    await Promise.all(batch().map((record) => recorder.write(record, 'added')));
  await recorder.flushed();
  await database.close();

  const [chain, sample] = [new Chain(database, vault, log), batch()];
  const times = await timeEach(20, () => sample.map((record) => chain.seal(record, 1)));
  return (Math.min(...times) * 1000) / BATCH;
}
