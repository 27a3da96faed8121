import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, readFileSync } from 'node:fs';
import { connect, createSecureServer } from 'node:http2';
import { mongo } from 'mongoose';
import { expect, onTestFinished, test } from 'vitest';
import { MONGOD, provideProgram } from '../../cli/embedded/programs.ts';
import { readSettings } from '../../cli/settings.ts';
import { temporalConnection } from '../../cli/temporal/connection.ts';
import { freePort } from '../support/ports.ts';
import { setScene } from '../support/scene.ts';
import { runSluice, startSluice } from '../support/sluice.ts';
import { makeCertificates } from './support/certificates.ts';
import { useScratch } from './support/programs.ts';

const API_KEY = `key-${randomUUID()}`;
const scratch = useScratch();
const [own, foreign] = await Promise.all(
  ['own', 'foreign'].map((name) => makeCertificates(scratch.path(name), 'temporal.example.com')),
);

async function startMongoWithTls() {
  const host = `127.0.0.1:${await freePort()}`;
  mkdirSync(scratch.path('mongodb'));
  scratch.start(
    await provideProgram(MONGOD, readSettings(process.env)),
    [
      ['--dbpath=mongodb', '--replSet=tls', '--nounixsocket', `--port=${host.split(':')[1]}`],
      ['--tlsMode=requireTLS', `--tlsCertificateKeyFile=${own.both}`, `--tlsCAFile=${own.ca}`],
    ].flat(),
    { env: { GLIBC_TUNABLES: 'glibc.pthread.rseq=1' } },
  );
  const uri = `mongodb://${host}/sluice?tls=true&tlsCAFile=${own.ca}&tlsCertificateKeyFile=${own.both}`;
  await using client = new mongo.MongoClient(uri, { directConnection: true });
  const admin = client.db('admin');
  await admin.command({ replSetInitiate: { _id: 'tls', members: [{ _id: 0, host }] } });
  await expect.poll(() => admin.command({ hello: 1 })).toMatchObject({ isWritablePrimary: true });
  return uri;
}

/** The development server has no TLS, so this ends it and passes gRPC on, as a company's proxy would. */
async function startTemporalFront(options?) {
  const temporal = connect(`http://${process.env.SLUICE_TEST_TEMPORAL_ADDRESS}`).on(
    'error',
    () => {},
  );
  const [cert, key, ca] = [own.cert, own.key, own.ca].map((path) => readFileSync(path));
  const server = createSecureServer({ cert, key, ca, ...options });
  const seen = { methods: new Set(), authorizations: new Set(), names: new Set() };
  server.on('stream', (stream, headers) => {
    seen.methods.add(headers[':path']!.split('/').at(-1));
    seen.authorizations.add(headers.authorization);
    seen.names.add(stream.session!.socket.servername);
    const onward = temporal.request({ ...headers, ':scheme': 'http' });
    let trailers = {};
    onward.on('trailers', (received) => (trailers = received));
    onward.on('response', (reply) => {
      if (stream.destroyed) return;
      if ('grpc-status' in reply) return stream.respond(reply, { endStream: true });
      stream.respond(reply, { waitForTrailers: true });
      onward.pipe(stream).on('wantTrailers', () => stream.sendTrailers(trailers));
    });
    stream.pipe(onward).on('error', () => stream.destroy());
    stream.on('error', () => {}).on('close', () => onward.destroy());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close();
    temporal.destroy();
  });
  return { address: `127.0.0.1:${server.address().port}`, seen };
}

/** It takes the client to start the workflow, and the worker to run it. */
async function expectApprovedActionToRun(sluice, { seen }) {
  await using scene = await setScene(sluice);
  const { approvalId } = await scene.client.call('send');
  await sluice.admin.decide(approvalId, 'approve');
  await expect.poll(() => scene.statusOf(approvalId)).toBe('executed');
  expect(seen.methods).toContain('SignalWithStartWorkflowExecution');
  expect(seen.methods).toContain('PollActivityTaskQueue');
}

test('MongoDB and Temporal that want client certificates', async () => {
  const [MONGODB_URI, front] = await Promise.all([
    startMongoWithTls(),
    startTemporalFront({ requestCert: true }),
  ]);
  await using sluice = await startSluice({
    env: {
      MONGODB_URI,
      TEMPORAL_ADDRESS: front.address,
      TEMPORAL_TLS_SERVER_NAME: 'temporal.example.com',
      TEMPORAL_TLS_SERVER_CA_CERT_PATH: own.ca,
      TEMPORAL_TLS_CLIENT_CERT_PATH: own.cert,
      TEMPORAL_TLS_CLIENT_KEY_PATH: own.key,
    },
  });
  await expectApprovedActionToRun(sluice, front);
  expect([...front.seen.names]).toEqual(['temporal.example.com']);

  const env = {
    ...sluice.env,
    SLUICE_PORT: String(await freePort()),
    MONGODB_URI: MONGODB_URI.replace(own.ca, foreign.ca),
  };
  expect(await runSluice(['start', '--role', 'api'], env)).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/MongoDB cannot be reached \(.*certificate/),
  });
});

test("an API key turns TLS on, with Node's authorities, and goes with every request", async () => {
  const front = await startTemporalFront();
  await using sluice = await startSluice({
    env: {
      TEMPORAL_ADDRESS: front.address,
      TEMPORAL_API_KEY: API_KEY,
      NODE_EXTRA_CA_CERTS: own.ca,
    },
  });
  await expectApprovedActionToRun(sluice, front);
  expect([...front.seen.authorizations]).toEqual([`Bearer ${API_KEY}`]);
  expect(sluice.output).not.toContain(API_KEY);
});

test('a Temporal that is not trusted never gets the key, and the log says why', async () => {
  const front = await startTemporalFront();
  await using sluice = await startSluice({
    env: { TEMPORAL_ADDRESS: front.address, TEMPORAL_API_KEY: API_KEY },
  });
  await expect.poll(() => sluice.output).toMatch(/certificate.*The worker has no Temporal/i);
  expect(front.seen.methods.size).toBe(0);
  expect(sluice.output).not.toContain(API_KEY);
});

test.each([
  [{ TEMPORAL_TLS_SERVER_CA_CERT_PATH: scratch.path('absent') }, 'that Sluice can read (ENOENT)'],
  [{ TEMPORAL_TLS_SERVER_CA_CERT_PATH: import.meta.filename }, 'must name a PEM file'],
  [{ TEMPORAL_TLS_CLIENT_CERT_PATH: own.cert }, 'Set both'],
  [
    { TEMPORAL_TLS_CLIENT_CERT_PATH: own.cert, TEMPORAL_TLS_CLIENT_KEY_PATH: foreign.key },
    'a certificate and its key',
  ],
])('a bad file gets one sentence, %#', (env, message) => {
  const settings = readSettings({ TEMPORAL_ADDRESS: 'temporal:7233', ...env });
  expect(() => temporalConnection('temporal:7233', settings)).toThrow(message);
});
