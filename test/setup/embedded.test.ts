import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempDisposableSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { mongo } from 'mongoose';
import { expect, onTestFinished, test } from 'vitest';
import { DataFolder } from '../../cli/embedded/data-folder.ts';
import { embeddedMongoUri } from '../../cli/embedded/mongod.ts';
import { adminClient } from '../support/admin.ts';
import { wireClient } from '../support/agent.ts';
import { freePort } from '../support/ports.ts';
import { setScene, textOf } from '../support/scene.ts';
import { startSluice } from '../support/sluice.ts';
import { startUpstream } from '../support/upstream.ts';

const LAUNCHER = fileURLToPath(new URL('../../cli/launcher/sluice.js', import.meta.url));
const SLOWLY = { timeout: 120_000, interval: 200 };

const serversIn = (folder) =>
  execFileSync('ps', ['-A', '-ww', '-o', 'command='], { encoding: 'utf8' })
    .split('\n')
    .filter((command) => command.includes(folder));

/** One of them keeps commits prompt. */
async function readersAtEndOfLog(folder) {
  await using client = new mongo.MongoClient(embeddedMongoUri(new DataFolder(folder)));
  const waiting = { currentOp: 1, op: 'getmore', ns: 'local.oplog.rs' };
  return (await client.db('admin').command(waiting)).inprog.length;
}

test('its own MongoDB and Temporal come back from crashes, on other ports if need be', async () => {
  await using sluice = await startSluice({ embedded: true });
  const folder = sluice.env.SLUICE_DATA_DIR;
  const numberIn = (file) => Number(readFileSync(join(folder, file), 'utf8'));
  const killServers = () => {
    for (const name of ['mongodb', 'temporal']) process.kill(numberIn(`${name}.pid`), 'SIGKILL');
  };
  await using scene = await setScene(sluice, { connector: { auth: 'token', token: 'a-token' } });
  const approvals = [];
  for (const order of [1, 2])
    approvals.push((await scene.client.call('send', { order })).approvalId);
  const approveNext = async () => {
    const id = approvals.shift();
    await sluice.admin.decide(id, 'approve');
    await expect.poll(() => scene.statusOf(id), SLOWLY).toBe('executed');
  };

  expect(statSync(folder).mode & 0o777).toBe(0o700);
  expect((await fetch(/Temporal UI +(\S+)/.exec(sluice.output)[1])).status).toBe(200);
  expect(await sluice.command(['start'], { SLUICE_PORT: String(await freePort()) })).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^sluice: Another Sluice is using the data folder .*\.\n$/),
  });

  killServers();
  await expect.poll(async () => textOf(await scene.client.call('look')), SLOWLY).toBe('{}');
  await approveNext();
  await expect.poll(() => readersAtEndOfLog(folder), SLOWLY).toBe(1);

  await sluice.kill();
  killServers();
  await using occupants = new AsyncDisposableStack();
  for (const file of ['mongodb.port', 'temporal.port'])
    await expect
      .poll(async () => occupants.use(await startUpstream({ port: numberIn(file) })))
      .toBeDefined();
  await sluice.start();
  await approveNext();
  const sent = scene.upstream.calls.filter((call) => call.name === 'send');
  expect(sent.map((call) => call.arguments)).toEqual([{ order: 1 }, { order: 2 }]);

  expect(await sluice.kill('SIGTERM')).toBe(0);
  expect(serversIn(folder)).toEqual([]);
}, 300_000);

test('the demo is ready to use, and Ctrl-C leaves no process and no data', async () => {
  using folder = mkdtempDisposableSync(join(tmpdir(), 'sluice-temporary-'));
  const url = `http://127.0.0.1:${await freePort()}`;
  const token = 'a'.repeat(32);
  const launcher = spawn(process.execPath, [LAUNCHER, 'demo'], {
    env: {
      ...process.env,
      TMPDIR: folder.path,
      SLUICE_PORT: new URL(url).port,
      SLUICE_ADMIN_TOKEN: token,
      SLUICE_FILES_ONLY: '1',
    },
    // In a process group of its own, as under a terminal.
    detached: true,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const closed = once(launcher, 'close');
  onTestFinished(() => launcher.kill('SIGTERM') && closed);
  let printed = '';
  launcher.stdout.on('data', (text) => (printed += text));
  await expect.poll(() => printed, SLOWLY).toContain('Ctrl-C');

  const config = JSON.parse(/^\{$[^]+^\}$/m.exec(printed)[0]).mcpServers.sluice;
  expect(config.url).toBe(`${url}/mcp`);
  const agent = wireClient({ url }, config.headers.Authorization.replace('Bearer ', ''));
  const admin = adminClient(url, token);
  const [waiting] = (await admin.get('/api/approvals?status=pending')).items;
  await admin.decide(waiting.id, 'approve');
  expect(textOf(await agent.collect(waiting.id))).toContain('refunded');
  expect(serversIn(folder.path)).toHaveLength(2);

  const group = -Number(launcher.pid);
  process.kill(group, 'SIGINT');
  expect(await closed).toEqual([0, null]);
  expect(() => process.kill(group, 0)).toThrow('ESRCH');
  expect(serversIn(folder.path)).toEqual([]);
  expect(readdirSync(folder.path).filter((name) => name.startsWith('sluice'))).toEqual([]);
}, 300_000);
