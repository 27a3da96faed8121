// One organization's life, in order: calls, a crash, a rotation of its keys, a backup, a restore.
import { randomBytes } from 'node:crypto';
import { mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { Archive } from '../../core/backup/archive.ts';
import { restoreBackup } from '../../core/backup/restore.ts';
import { openDatabase } from '../../core/storage/database.ts';
import { Keyring } from '../../core/vault/keyring.ts';
import { freshMongoUri, log } from '../audit/ledger.ts';
import { never, setScene, sluiceForFile, textOf, waived } from '../support/scene.ts';
import { spawnSluice } from '../support/sluice.ts';
import { actionTool, readTool, textResult } from '../support/upstream.ts';

const TOKEN = 'token-of-the-connector';
const [oldKey, newKey] = [randomBytes(20).toString('hex'), randomBytes(20).toString('hex')];
const bothKeys = { SLUICE_SECRET_KEY: newKey, SLUICE_PREVIOUS_SECRET_KEY: oldKey };
const folder = mkdtempSync(join(tmpdir(), 'sluice-backup-'));
const file = join(folder, 'one.backup');

const sluice = await sluiceForFile({ env: { SLUICE_SECRET_KEY: oldKey } });
const { admin } = sluice;
const ran = [];
const run = (args) => {
  ran.push(args.name);
  return args.hangs ? never() : textResult(`did ${args.name}`);
};
const scene = await setScene(sluice, {
  tools: [readTool('look'), actionTool('send', { run }), actionTool('note')],
  connector: { auth: 'token', token: TOKEN, tools: ['look', 'send', waived('note')] },
});
const { client } = scene;
afterAll(async () => {
  await scene.upstream.stop();
  rmSync(folder, { recursive: true });
});

const ask = async (args) => (await client.call('send', args)).approvalId;
const forgetProcesses = () => sluice.withDatabase((db) => db.collection('processes').deleteMany());
const asked = {};
let backedUp;

/** Makes calls for as long as `work` takes, and every one must succeed. */
async function underLoad(work) {
  const done = new AbortController();
  const calling = ['look', 'note'].map(async (tool) => {
    while (!done.signal.aborted) expect(textOf(await client.call(tool))).toBe('{}');
  });
  const [result] = await Promise.all([work.finally(() => done.abort()), ...calling]);
  return result;
}

test('a backup of a busy Sluice is one private file that shows nothing of what it holds', async () => {
  asked.finished = await ask({ name: 'finished' });
  await admin.decide(asked.finished, 'approve');
  await expect.poll(() => scene.statusOf(asked.finished)).toBe('executed');
  asked.waiting = await ask({ name: 'waiting' });
  asked.underWay = await ask({ name: 'under way', hangs: true });
  await admin.decide(asked.underWay, 'approve');
  await expect.poll(() => ran).toContain('under way');

  const { code, stdout } = await underLoad(sluice.command(['backup', file]));
  expect([code, stdout]).toEqual([0, expect.stringContaining('does not hold the secret key')]);
  expect(statSync(file).mode & 0o777).toBe(0o600);
  backedUp = readFileSync(file);
  for (const text of [TOKEN, oldKey, scene.agent.name]) expect(backedUp.includes(text)).toBe(false);
});

test('a backup to standard output is whole, and fails if its reader leaves', async () => {
  const [read, left] = [1, 2].map(() => spawnSluice(['backup', '-'], sluice.env));
  read.child.stdout.setEncoding('latin1');
  left.child.stdout.destroy();
  expect(await Promise.all([read.exited, left.exited])).toEqual([0, 1]);
  expect(left.stderr).toMatch(/^.*Standard output cannot be written \(EPIPE\)\.\n$/);

  const piped = join(folder, 'piped.backup');
  writeFileSync(piped, read.stdout, 'latin1');
  await using handle = await open(piped);
  expect(read.stderr).toContain((await Archive.check(handle, [oldKey])).header.takenAt);
});

test('keys are rotated under load, and what was stored before still opens', async () => {
  await sluice.kill();
  await forgetProcesses();
  await sluice.start(bothKeys);
  const { code, stdout, stderr } = await underLoad(sluice.command(['secrets:rotate'], bothKeys));
  expect([code, stdout], stderr).toEqual([0, expect.stringContaining('Only SLUICE_SECRET_KEY')]);

  await admin.decide(asked.waiting, 'approve');
  await expect.poll(async () => textOf(await client.collect(asked.waiting))).toBe('did waiting');
  expect(textOf(await client.collect(asked.finished))).toBe('did finished');
  expect((await scene.check()).status).toBe('connected');
});

test('audit:verify passes after a crash and a rotation, and names a changed record', async () => {
  const env = { SLUICE_SECRET_KEY: newKey };
  const clean = await underLoad(sluice.command(['audit:verify'], env));
  expect([clean.code, clean.stdout]).toEqual([0, expect.stringContaining('as Sluice wrote it')]);

  const { _id } = await sluice.withDatabase((db) =>
    db
      .collection('requests')
      .findOneAndUpdate({ approvalId: asked.finished }, { $set: { outcome: 'rejected' } }),
  );
  const head = /^Head: (\S+)$/m.exec(clean.stdout)[1];
  const { code, stdout } = await sluice.command(['audit:verify', '--json', '--head', head], env);
  expect(code).toBe(1);
  expect(JSON.parse(stdout).findings).toMatchObject([{ kind: 'changed', where: _id }]);
  expect(await admin.get('/api/audit')).toMatchObject({
    retention_days: null,
    last_verification: { findings: 1 },
  });
});

test('a backup that is cut off, damaged anywhere or under another key is refused', async () => {
  const check = async (bytes, keys = [oldKey]) => {
    writeFileSync(join(folder, 'other'), bytes);
    await using handle = await open(join(folder, 'other'));
    await Archive.check(handle, keys);
  };
  await check(backedUp);
  await expect(check(backedUp, [newKey])).rejects.toThrow('secret key does not open');
  await expect(check(Buffer.concat([backedUp, Buffer.of(0)]))).rejects.toThrow('damaged');
  await fc.assert(
    fc.asyncProperty(fc.nat(backedUp.length - 1), async (at) => {
      await expect(check(backedUp.subarray(0, at))).rejects.toThrow('cut off');
      await expect(check(backedUp.with(at, backedUp[at] ^ 1))).rejects.toThrow('damaged');
    }),
    { numRuns: 30 },
  );
});

test('a restore leaves data alone unless told, and nothing starts on one that was cut short', async () => {
  await using handle = await open(file);
  await using stack = new AsyncDisposableStack();
  const archive = await Archive.check(handle, [oldKey]);
  const database = stack.adopt(await openDatabase(freshMongoUri(), log), (it) => it.close());
  const restore = (from, mayReplace) =>
    restoreBackup(from, { database, secretKeys: [oldKey], log, approvalExpiryMs: 1, mayReplace });
  await database.collection('notes').insertOne({});
  await expect(restore(archive, false)).rejects.toThrow('--replace');
  expect(await database.collection('notes').countDocuments()).toBe(1);

  const frames = () => {
    throw new Error('The disk went away');
  };
  await expect(restore({ header: archive.header, frames }, true)).rejects.toThrow('went away');
  await expect(Keyring.unlock(database, () => [oldKey])).rejects.toThrow('cut short');
});

test('a restore refuses a running Sluice, and dispatches nothing by itself', async () => {
  const restore = () => sluice.command(['restore', file, '--replace'], bothKeys);
  expect(await restore()).toMatchObject({ code: 1, stderr: expect.stringContaining('is running') });
  await sluice.kill();
  await forgetProcesses();
  const { code, stdout, stderr } = await restore();
  expect([code, stdout], stderr).toEqual([0, expect.stringContaining('2 unfinished approvals')]);
  expect(stdout).toContain('Revocations, spend and tokens went back in time');

  // Temporal is as it was left: the workflow of one approval has ended, and the other's may run.
  await sluice.start({ SLUICE_SECRET_KEY: newKey });
  const owed = (db) => db.collection('approvals').countDocuments({ workflowOwed: true });
  await expect.poll(() => sluice.withDatabase(owed)).toBe(0);
  expect(await scene.approvals()).toMatchObject([
    { status: 'executed', may_have_run: false },
    { status: 'pending', may_have_run: true },
    { status: 'pending', may_have_run: true },
  ]);
  expect(ran).toEqual(['finished', 'under way', 'waiting']);

  await admin.decide(asked.waiting, 'approve');
  await admin.decide(asked.underWay, 'deny');
  await expect.poll(() => scene.statusOf(asked.waiting)).toBe('executed');
  expect(ran).toEqual(['finished', 'under way', 'waiting', 'waiting']);
  expect((await client.collect(asked.underWay)).text).toContain('may have run');
  const verified = await sluice.command(['audit:verify'], { SLUICE_SECRET_KEY: newKey });
  expect(verified.code, verified.stdout).toBe(0);
});
