import { createHmac } from 'node:crypto';
import { mkdtempDisposableSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { DataFolder } from '../../cli/embedded/data-folder.ts';
import { replaceGeneratedKey, secretKeysOf } from '../../cli/embedded/secret-keys.ts';
import { ClientStore } from '../../core/inbound/store.ts';
import { ClientTokens } from '../../core/inbound/tokens.ts';
import { secretsOf } from '../../core/notices/secrets.ts';
import { GrantStore } from '../../core/oauth/store.ts';
import { Organization } from '../../core/organization/organization.ts';
import { Presence } from '../../core/organization/presence.ts';
import { OrganizationStore } from '../../core/organization/store.ts';
import { SSO_ID } from '../../core/people/sso/model.ts';
import { AgentSessions } from '../../core/relay/agent-sessions.ts';
import { openDatabase } from '../../core/storage/database.ts';
import { migrate } from '../../core/storage/migrations.ts';
import { Trail } from '../../core/trail/trail.ts';
import { Keyring } from '../../core/vault/keyring.ts';
import { Payloads } from '../../core/vault/payloads.ts';
import { newDataKey, vaultOf } from '../../core/vault/ring.ts';
import { rotateSecrets } from '../../core/vault/rotate.ts';
import { revealSecret, storeSecret } from '../../core/vault/secrets.ts';
import { freshMongoUri, log } from '../audit/ledger.ts';

/** As much of a process as a rotation deals with. */
async function startProcess(stack, uri, secretKeys) {
  const database = stack.adopt(await openDatabase(uri, log), (it) => it.close());
  const keyring = await Keyring.unlock(database, secretKeys);
  await migrate(database);
  const organization = new Organization(new OrganizationStore(database), new Trail(database, log));
  const presence = new Presence(database, organization);
  const following = stack.adopt(new AbortController(), (it) => it.abort());
  keyring.follow(presence.processId, following.signal);
  const leave = await presence.announce('api');
  stack.defer(leave);
  const { vault } = keyring;
  const payloads = new Payloads(database, vault);
  return { database, keyring, vault, organization, presence, payloads, leave };
}

test('a rotation moves every kind of stored secret to the new key', async () => {
  await using stack = new AsyncDisposableStack();
  const process = await startProcess(stack, freshMongoUri(), () => ['key']);
  const { database, vault, organization, payloads } = process;
  const large = 'x'.repeat(4_300_000);
  const grants = new GrantStore(database, vault);
  const clients = new ClientStore(database, vault);
  const sessions = new AgentSessions(database, vault, { subscribe() {}, broadcast() {} });
  const channel = secretsOf(vault, 'uid');
  await organization.change((draft) => {
    storeSecret(draft, vault, { id: 'crm', value: 'token' });
    const sealedSecret = vault.seal('secret', SSO_ID).toString('base64');
    draft.put('identityProviders', { id: SSO_ID, sealedSecret, groups: [] });
    const target = {
      kind: 'webhook',
      sealedUrl: channel.seal('url'),
      sealedSigningKey: channel.seal('new'),
      retiring: { sealedSigningKey: channel.seal('old') },
    };
    draft.put('noticeChannels', { id: 'hook', uid: 'uid', target });
  });
  await payloads.write('small', 'text');
  await payloads.write('large', large);
  await grants.put({ _id: 'grant', tokens: { access: 'access' } });
  await clients.put('Client', 'id', { name: 'client' }, { seconds: 60, grantId: 'grant' });
  await sessions.note({ id: 'session' }, { logLevel: 'debug' });
  const [name, firstKey] = [vault.sign('a name'), vault.keyFor('sealing')];

  expect(await rotateSecrets(process)).toMatchObject({ dataKey: 2, resealed: 10, damaged: [] });
  expect(vault.sign('a name')).toBe(name);
  expect(vault.keyFor('sealing', 1)).toEqual(firstKey);
  // From here on, only what is under the new key opens.
  vault.keyFor('sealing', 1).fill(0);
  const { secrets, identityProviders, noticeChannels } = organization.snapshot;
  const { target } = noticeChannels.get('hook');
  await sessions.load();
  expect([
    revealSecret(vault, secrets.get('crm')),
    vault.open(Buffer.from(identityProviders.get(SSO_ID).sealedSecret, 'base64'), SSO_ID),
    ...[target.sealedUrl, target.sealedSigningKey, target.retiring.sealedSigningKey].map(
      channel.open,
    ),
    await payloads.read('small'),
    (await payloads.read('large')) === large,
    (await grants.read('grant')).tokens.access,
    (await clients.get('Client', 'id')).value.name,
    sessions.wishesOf({ id: 'session' }).logLevel,
  ]).toEqual(['token', 'secret', 'url', 'new', 'old', 'text', true, 'access', 'client', 'debug']);
});

test('the secret key changes only once every process has the new one', async () => {
  await using stack = new AsyncDisposableStack();
  const uri = freshMongoUri();
  const forgotten = await startProcess(stack, uri, () => ['old']);
  const ready = await startProcess(stack, uri, () => ['new', 'old']);
  await expect(rotateSecrets(ready, 200)).rejects.toThrow('Nothing was rotated');
  expect(forgotten.vault.open(ready.vault.seal('text', 'here'), 'here')).toBe('text');

  await forgotten.leave();
  expect(await rotateSecrets(ready)).toMatchObject({ dataKey: 2, changesSecretKey: true });
  await expect(Keyring.unlock(ready.database, () => ['old'])).rejects.toThrow('is not the key');
  const { vault } = await Keyring.unlock(ready.database, () => ['new']);
  expect(vault.open(forgotten.vault.seal('text', 'here'), 'here')).toBe('text');
});

test('a rotation of a generated key can be cut short after any step, and run again', async () => {
  await using stack = new AsyncDisposableStack();
  const { path } = stack.use(mkdtempDisposableSync(join(tmpdir(), 'sluice-keys-')));
  const secretKeys = (isNew) => secretKeysOf({ SLUICE_DATA_DIR: path }, isNew);
  const uri = freshMongoUri();
  const replica = await startProcess(stack, uri, secretKeys);
  const command = await startProcess(stack, uri, secretKeys);
  const [firstKey] = secretKeys(false);
  await replica.payloads.write('before', 'text');

  for (let steps = 1; steps <= 3; steps++) {
    replaceGeneratedKey(new DataFolder(path));
    const offer = steps > 1 && (await command.keyring.offer()).step;
    if (offer) await expect.poll(() => command.keyring.whoTook(offer)).toHaveLength(2);
    if (steps > 2) await command.keyring.adopt(offer);
    const restarted = await Keyring.unlock(command.database, secretKeys);
    for (const { vault } of [restarted, command])
      expect(replica.vault.open(vault.seal('text', 'here'), 'here')).toBe('text');
  }
  expect(await rotateSecrets(command)).toMatchObject({ dataKey: 3, resealed: 1 });
  expect([replica.vault.current, await replica.payloads.read('before')]).toEqual([3, 'text']);
  expect(secretKeys(false).slice(1)).toContain(firstKey);
});

test("a client's access token outlasts a rotation, but none under the old key outlasts its life", () => {
  const first = newDataKey();
  const vault = vaultOf([first]);
  const settings = { publicUrl: '', clientTokenSeconds: 3_600 };
  const tokens = new ClientTokens({ vault, settings, organization: {} });
  const signed = `eyJ.${Buffer.from('{"exp":1e12,"grant":"agent.1"}').toString('base64url')}`;
  const token = `${signed}.${createHmac('sha256', tokens.key).update(signed).digest('base64url')}`;
  // The audience is checked right after the signature and the expiry.
  vault.hold([first, newDataKey()]);
  expect(tokens.check(token, '/mcp')).toBe('wrong_audience');
  vault.hold([first, { ...newDataKey(), madeAt: Date.now() - 2 * 3_600_000 }, newDataKey()]);
  expect(tokens.check(token, '/mcp')).toBe('expired');
});
