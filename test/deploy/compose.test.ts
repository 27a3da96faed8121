// No image is pulled or built. The services run as processes, from the file's commands and settings.
import { mkdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { mongo } from 'mongoose';
import { expect, test, vi } from 'vitest';
import { MONGOD, provideProgram, TEMPORAL } from '../../cli/embedded/programs.ts';
import { NODE_FLAGS } from '../../cli/launcher/node.js';
import { projectRoot } from '../../cli/launcher/shell.js';
import { readSettings } from '../../cli/settings.ts';
import { adminClient } from '../support/admin.ts';
import { freePort } from '../support/ports.ts';
import { setScene, textOf } from '../support/scene.ts';
import { program, run, useScratch } from './support/programs.ts';

const ADMIN_TOKEN = 'a'.repeat(32);
const read = (path) => readFileSync(join(projectRoot, path), 'utf8');
const scratch = useScratch();
const writeEnv = () => run(join(projectRoot, 'deploy/write-env'), [], { cwd: scratch.folder });

async function configIn(folder) {
  const file = join(projectRoot, 'docker-compose.yml');
  const args = ['--file', file, '--project-directory', folder, 'config', '--format=json'];
  const printed = await run(program('docker-compose'), args, { env: { HOME: scratch.folder } });
  return JSON.parse(printed.replaceAll('$$', '$'));
}

await writeEnv();
writeFileSync(
  scratch.path('sluice.env'),
  `SLUICE_ADMIN_TOKEN=${ADMIN_TOKEN}\nOTEL_SERVICE_NAME=gate\n`,
);
const { services } = await configIn(scratch.folder);
const namesOf = (has) => Object.keys(services).filter((name) => has(services[name]));

test('there is no default secret, and a second write-env keeps the first', async () => {
  mkdirSync(scratch.path('empty'));
  await expect(configIn(scratch.path('empty'))).rejects.toThrow('run deploy/write-env');
  const before = readFileSync(scratch.path('.env'), 'utf8');
  await expect(writeEnv()).rejects.toThrow('There is a .env already');
  expect(readFileSync(scratch.path('.env'), 'utf8')).toBe(before);
  expect(statSync(scratch.path('.env')).mode & 0o777).toBe(0o600);
});

test('only the API is open beyond loopback, and only the worker has the engine', () => {
  expect(namesOf(({ ports }) => ports?.some((port) => port.host_ip !== '127.0.0.1'))).toEqual([
    'api',
  ]);
  expect(namesOf(({ volumes }) => volumes?.some(({ type }) => type === 'bind'))).toEqual([
    'worker',
  ]);
});

test('images are pinned, and all that stays up is checked', () => {
  expect(namesOf(({ image }) => image && !/:\d+\.\d+/.test(image))).toEqual([]);
  expect(read('Dockerfile').match(/^FROM (?!\S+:\d+\.\d+\.\d+).*/m)).toBeNull();
  // The Dockerfile has the check of Sluice's own.
  expect(namesOf(({ restart, healthcheck }) => restart && !healthcheck)).toEqual(['api', 'worker']);
});

test.each(['api', 'worker'])('Sluice knows the settings of %s, and further ones pass', (name) => {
  const { OTEL_SERVICE_NAME, ...own } = services[name].environment;
  expect(OTEL_SERVICE_NAME).toBe('gate');
  expect(Object.keys(readSettings(own))).toEqual(expect.arrayContaining(Object.keys(own)));
});

test('an API and two workers run an approved action, and stop cleanly', async () => {
  const mongoPort = await freePort();
  const asOnLoopback = (text) =>
    text
      .replace('mongodb:27017', `127.0.0.1:${mongoPort}`)
      .replace('temporal:7233', process.env.SLUICE_TEST_TEMPORAL_ADDRESS)
      .replace('--bind_ip_all', `--port ${mongoPort} --dbpath mongodb --nounixsocket`)
      .replaceAll('/tmp/', `${scratch.folder}/`);
  const PATH = await layOutImages();
  const environmentOf = (name, own) => ({
    PATH,
    HOME: scratch.folder,
    ...Object.fromEntries(
      Object.entries(services[name].environment).map(([key, value]) => [key, asOnLoopback(value)]),
    ),
    ...own,
  });
  const up = (name, own?) => {
    const { build, entrypoint, command } = services[name];
    const imageEntrypoint = build ? ['sluice'] : [];
    const [first, ...args] = [...(entrypoint ?? imageEntrypoint), ...command].map(asOnLoopback);
    return scratch.start(first, args, { env: environmentOf(name, own) });
  };

  up('mongodb');
  await setUpMongo(`127.0.0.1:${mongoPort}`, services.mongodb.environment);
  // Every `docker compose up` runs it again.
  for (const time of ['first', 'second'])
    expect(await up('temporal-namespace').exited, time).toBe(0);

  const healthCheck = JSON.parse(
    /^HEALTHCHECK .*? CMD (\[[^]+?\])$/m.exec(read('Dockerfile'))[1].replace('\\\n', ''),
  );
  const replicas = await Promise.all(
    ['api', 'worker', 'worker'].map(async (name) => {
      // The engine is not this machine's own.
      const own = {
        SLUICE_PORT: String(await freePort()),
        SLUICE_OFFLINE: '1',
        DOCKER_HOST: 'unix:///nonexistent',
      };
      const isHealthy = () =>
        run(healthCheck[0], healthCheck.slice(1), { env: environmentOf(name, own) });
      await expect(isHealthy()).rejects.toThrow();
      const replica = up(name, own);
      await replica.printed('is ready');
      await isHealthy();
      return { ...replica, url: `http://127.0.0.1:${own.SLUICE_PORT}` };
    }),
  );

  const [{ url }] = replicas;
  const admin = adminClient(url, ADMIN_TOKEN);
  await using scene = await setScene({ url, admin });
  const { approvalId } = await scene.client.call('send');
  await admin.decide(approvalId, 'approve');
  await expect.poll(() => scene.statusOf(approvalId)).toBe('executed');
  expect(textOf(await scene.client.collect(approvalId))).toBeDefined();
  expect(scene.upstream.calls).toHaveLength(1);

  const commandLine = await run('ps', ['-ww', '-o', 'args=', '-p', String(replicas[0].child.pid)]);
  expect(commandLine).toContain(NODE_FLAGS.join(' '));
  for (const { child } of replicas) child.kill('SIGTERM');
  expect(await Promise.all(replicas.map(({ exited }) => exited))).toEqual([0, 0, 0]);
}, 180_000);

/** @returns a PATH with the programs that the images have */
async function layOutImages() {
  const settings = readSettings(process.env);
  const programs = await Promise.all(
    [MONGOD, TEMPORAL].map((one) => provideProgram(one, settings)),
  );
  await run(process.execPath, [join(projectRoot, 'cli/pack.ts'), scratch.path('opt')]);
  symlinkSync(join(projectRoot, 'node_modules'), scratch.path('opt/node_modules'));
  for (const folder of ['bin', 'mongodb']) mkdirSync(scratch.path(folder));
  for (const [name, script] of Object.entries({
    sluice: read('deploy/sluice').replace('/opt/sluice', scratch.path('opt')),
    hostname: '#!/bin/sh\necho 127.0.0.1 ::1',
    'docker-entrypoint.sh': '#!/bin/sh\nexec "$@"',
  }))
    writeFileSync(scratch.path('bin', name), script, { mode: 0o755 });
  const folders = [process.execPath, ...programs].map((path) => dirname(path));
  return [scratch.path('bin'), ...folders, process.env.PATH].join(':');
}

/** What the image's entry point and the health check do with mongosh. */
async function setUpMongo(
  host,
  { MONGO_INITDB_ROOT_USERNAME: user, MONGO_INITDB_ROOT_PASSWORD: pwd },
) {
  await using client = new mongo.MongoClient(`mongodb://${host}/admin?directConnection=true`);
  await client.db().command({ replSetInitiate: { _id: 'sluice', members: [{ _id: 0, host }] } });
  await vi.waitFor(() => client.db().command({ createUser: user, pwd, roles: ['root'] }), 30_000);
}
