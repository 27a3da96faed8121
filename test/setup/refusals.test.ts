import { describe, expect, test } from 'vitest';
import { readSettings } from '../../cli/settings.ts';
import { freePort } from '../support/ports.ts';
import { setScene, textOf } from '../support/scene.ts';
import { runSluice, sharedSettings, startSluice } from '../support/sluice.ts';
import { allDocuments } from '../support/traces.ts';
import { startUpstream } from '../support/upstream.ts';

const oneSentence = (words) => ({
  code: 1,
  stdout: '',
  stderr: expect.stringMatching(new RegExp(`^sluice: .*${words}.*\\.\\n$`)),
});

describe('a bad setting', () => {
  test('stops Sluice with one sentence, which does not repeat the value', async () => {
    const run = await runSluice(['start'], { SLUICE_ADMIN_TOKEN: 'my-short-secret' });
    expect(run).toEqual(oneSentence('SLUICE_ADMIN_TOKEN must be at least 32 characters'));
    expect(run.stderr).not.toContain('my-short-secret');
  });

  test.each([
    ['SLUICE_PORT', 'eighty'],
    ['SLUICE_PORT', '65536'],
    ['SLUICE_HOST', 'localhost:8420'],
    ['SLUICE_PUBLIC_URL', 'sluice.example.com'],
    ['SLUICE_PUBLIC_URL', 'https://example.com/sluice'],
    ['SLUICE_SECRET_KEY', 'short'],
    ['SLUICE_OFFLINE', 'perhaps'],
    ['SLUICE_TRUSTED_NETWORKS', '10.0.0.0/33'],
    ['SLUICE_APPROVAL_EXPIRY_S', '0'],
    ['MONGODB_URI', 'postgres://localhost'],
    ['TEMPORAL_ADDRESS', 'http://temporal:7233'],
  ])('such as %s=%s is named, with what it must be', (name, value) => {
    expect(() => readSettings({ [name]: value })).toThrow(new RegExp(`^${name} must be \\w`));
  });

  test('is not made of empty values or stray spaces', () => {
    expect(readSettings({ SLUICE_PORT: ' 9000\r', SLUICE_HOST: '', MONGODB_URI: '' })).toEqual(
      readSettings({ SLUICE_PORT: '9000' }),
    );
  });
});

test('a taken port gets one sentence', async () => {
  await using occupant = await startUpstream();
  const { port } = new URL(occupant.url);
  expect(await runSluice(['start'], { ...(await sharedSettings()), SLUICE_PORT: port })).toEqual(
    oneSentence(`Port ${port} is taken`),
  );
});

test('a MongoDB that refuses the password gets one sentence, without it', async () => {
  const settings = await sharedSettings();
  const run = await runSluice(['start', '--role', 'api'], {
    ...settings,
    SLUICE_PORT: String(await freePort()),
    MONGODB_URI: settings.MONGODB_URI.replace(/:\w+@/, ':not-the-password@'),
  });
  expect(run).toEqual(oneSentence('MongoDB.*Authentication failed'));
  expect(run.stderr).not.toContain('not-the-password');
});

test('with the wrong key or a newer format, Sluice refuses and changes nothing', async () => {
  await using sluice = await startSluice({ role: 'api' });
  await using scene = await setScene(sluice, { connector: { auth: 'token', token: 'a-token' } });
  expect(await sluice.kill('SIGTERM')).toBe(0);
  const inMigrations = (change) =>
    sluice.withDatabase((database) =>
      database.collection('migrations')[change]({ migrationName: '999-future' }),
    );
  await inMigrations('insertOne');
  const before = await allDocuments(sluice);

  expect(await sluice.command(sluice.args, { SLUICE_SECRET_KEY: 'x'.repeat(32) })).toEqual(
    oneSentence('SLUICE_SECRET_KEY is not the key'),
  );
  expect(await sluice.command(sluice.args)).toEqual(oneSentence('run a newer Sluice'));
  expect(await allDocuments(sluice)).toEqual(before);

  await inMigrations('deleteOne');
  await sluice.start();
  expect(textOf(await scene.client.call('look'))).toBe('{}');
  expect(scene.upstream.calls[0].headers.authorization).toBe('Bearer a-token');
}, 120_000);
