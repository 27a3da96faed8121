import { randomBytes } from 'node:crypto';
import { pino } from 'pino';
import { auditCollections } from '../../core/audit/model.ts';
import { verifyRecords } from '../../core/audit/verify.ts';
import { recordModel } from '../../core/records/model.ts';
import { Recorder } from '../../core/records/recorder.ts';
import { openDatabase } from '../../core/storage/database.ts';
import { idFloor, newId } from '../../core/storage/ids.ts';
import { Vault } from '../../core/vault/vault.ts';

export const DAY_MS = 86_400_000;
export const log = pino({ enabled: false });

export function freshMongoUri() {
  const name = `test-${randomBytes(6).toString('hex')}`;
  return process.env.SLUICE_TEST_MONGODB_URI.replace('/sluice?', `/${name}?`);
}

export function aRecord({ daysAgo, ...fields } = {}) {
  const at = new Date(Date.now() - (daysAgo ?? 0) * DAY_MS);
  return {
    _id: daysAgo ? idFloor(at.getTime()) + newId().slice(12) : newId(),
    at,
    door: 'mcp',
    method: 'tools/call',
    agent: 'helpdesk',
    team: 'support',
    resource: 'tool:crm/send',
    outcome: 'succeeded',
    ...fields,
  };
}

/** Records and their chains in a real MongoDB, with no Sluice around them. */
export async function openLedger() {
  const database = await openDatabase(freshMongoUri(), log);
  await recordModel(database).createIndexes();
  const audited = { database, vault: new Vault(randomBytes(32)), log };
  const recorders = [];
  const collections = auditCollections(database);
  const verify = (head) => verifyRecords(audited, head);
  return {
    ...audited,
    ...collections,
    /** A process of its own, with its own chain. */
    recorder() {
      recorders.push(new Recorder(database, audited.vault, log));
      return recorders.at(-1);
    },
    verify,
    findings: async (head) => (await verify(head)).findings.map(({ kind, where }) => [kind, where]),
    async empty() {
      await Promise.all(recorders.splice(0).map((recorder) => recorder.flushed()));
      const all = [
        ...Object.values(collections),
        ...['approvals', 'payloads'].map((name) => database.collection(name)),
      ];
      await Promise.all(all.map((collection) => collection.deleteMany()));
    },
  };
}

/** Writes them together, and then their link. */
export async function chained(recorder, records, as = 'added') {
  await Promise.all(records.map((record) => recorder.write(record, as)));
  await recorder.flushed();
  return records;
}
