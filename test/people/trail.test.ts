import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { changeOf } from '../../core/trail/changes.ts';
import { adminClient } from '../support/admin.ts';
import { applyConfig, declared } from '../support/config.ts';
import { addPerson, tokenIn } from '../support/people.ts';
import { setScene, sluiceForFile } from '../support/scene.ts';
import { searchable } from '../support/traces.ts';
import { readTool, startUpstream } from '../support/upstream.ts';

const sluice = await sluiceForFile({ env: { SLUICE_TRUSTED_PROXIES: '127.0.0.1' } });
const { admin } = sluice;
const person = await addPerson(sluice, { role: 'admin' });

const entries = (filter = '') => admin.get(`/api/trail?limit=1000&${filter}`);
const latest = async (filter) => admin.get(`/api/trail/${(await entries(filter)).items[0].id}`);
const storedTrail = () => sluice.withDatabase((db) => db.collection('trail').find().toArray());

test('says who changed what, through what, with each field before and after', async () => {
  await person.admin.post('/api/teams', { id: 'support', name: 'Support', allowance: ['model:a'] });
  const { token } = await person.admin.post('/api/account/tokens', { name: 'deploy' });
  const spend_cap = { micros: 5, per: 'day' };
  await adminClient(sluice.url, token).patch('/api/teams/support', { name: 'Help', spend_cap });

  expect(await latest()).toMatchObject({
    actor: { via: 'api_token', person: person.id, token_name: 'deploy', address: '127.0.0.1' },
    action: 'PATCH /api/teams/{id}',
    outcome: 'done',
    changes: [
      {
        kind: 'teams',
        id: 'support',
        type: 'changed',
        fields: [
          { field: 'name', before: 'Support', after: 'Help' },
          { field: 'spendCap.micros', before: null, after: 5 },
          { field: 'spendCap.per', before: null, after: 'day' },
        ],
      },
    ],
  });
  await admin.delete('/api/teams/support');
  const { items } = await entries('kind=teams&name=support');
  expect(items.map(({ actor, changes }) => [actor.via, changes[0].type])).toEqual([
    ['admin_token', 'removed'],
    ['api_token', 'changed'],
    ['session', 'created'],
  ]);
  expect((await entries(`person=${person.email}&kind=teams`)).total).toBe(2);
  expect((await entries('until=2001-01-01T00:00:00Z')).total).toBe(0);
});

test('holds writes that are no change of settings, and nothing of reads or bad requests', async () => {
  await using scene = await setScene(sluice);
  const { approvalId } = await scene.client.call('send', { text: 'private arguments' });
  const { total } = await entries();
  await admin.request('POST', '/api/teams', { id: 'Not A Slug' });
  await admin.request('DELETE', '/api/teams/absent');
  await admin.post('/api/connectors/test', { url: scene.upstream.url });
  expect((await entries()).total).toBe(total);

  scene.upstream.tools.push(readTool('later'));
  await scene.check();
  expect(await latest()).toMatchObject({
    summary: 'Checked a connector',
    target: scene.name,
    outcome: 'done',
    changes: [],
  });

  const decision = { decision: 'deny', note: 'a private note' };
  await person.admin.post(`/api/approvals/${approvalId}/decision`, decision);
  const entry = await latest();
  expect(entry).toMatchObject({
    actor: { person: person.id },
    changes: [{ id: approvalId, fields: [{ before: 'pending', after: 'denied' }] }],
  });
  expect(JSON.stringify(entry)).not.toContain('private');
});

test('holds no secret, nor its hash or its sealed form', async () => {
  await using upstream = await startUpstream({ tools: [readTool('look')] });
  const [first, second, inQuery, inFile] = ['first', 'second', 'query', 'file'].map(
    (word) => `the-${word}-credential-0123456789abcdef`,
  );
  const url = `${upstream.url}?api_key=${inQuery}`;
  const { name } = await admin.addConnector(upstream, { url, auth: 'token', token: first });
  await admin.patch(`/api/connectors/${name}`, { token: second });
  expect((await latest()).changes).toMatchObject([
    { kind: 'secrets', fields: [{ before: '[hidden]', after: '[hidden]' }] },
  ]);
  const { key } = await admin.addAgent([]);
  const { link } = await admin.post('/api/people', { email: 'guest@example.com' });
  await admin.request('POST', '/api/session', { email: 'typed@password', password: first });

  const tools = Array.from({ length: 250 }, (_, index) => declared(readTool(`tool_${index}`)));
  const headers = { Authorization: { secret: 'env/CREDENTIAL' } };
  const connectors = [{ id: 'declared', url: upstream.url, headers, tools }];
  await applyConfig(sluice, { connectors }, { CREDENTIAL: inFile });
  const { items } = await entries('via=file');
  expect(items[0].target).toMatch(/organization-\d+\.yaml$/);
  // Its tools, the connector, the secret, and the note of the file itself.
  expect(items.reduce((sum, { change_count }) => sum + change_count, 0)).toBe(253);

  const rows = await sluice.withDatabase((db) => db.collection('organization').find().toArray());
  const derived = JSON.stringify(rows).matchAll(/"(?:sealed|\w+Hash|sessionStamp)":"([^"]+)"/g);
  const secrets = [first, second, inQuery, inFile, key, tokenIn(link), 'typed@password'];
  const trail = searchable(await storedTrail());
  for (const secret of [...secrets, ...derived.map(([, value]) => value)])
    expect(trail).not.toContain(secret);
});

test('if the trail cannot be written, nothing changes', async () => {
  await using scene = await setScene(sluice);
  const { approvalId } = await scene.client.call('send');
  const demand = (validator) =>
    sluice.withDatabase((db) => db.command({ collMod: 'trail', validator }));

  await demand({ 'changes.0': { $exists: false } });
  const changed = await admin.request('POST', '/api/teams', { id: 'unseen', name: 'Unseen' });
  await demand({ impossible: true });
  const path = `/api/approvals/${approvalId}/decision`;
  const decided = await admin.request('POST', path, { decision: 'approve' });
  await demand({});

  expect([changed.status, decided.status]).toEqual([503, 503]);
  expect((await admin.request('GET', '/api/teams/unseen')).status).toBe(404);
  expect(await scene.statusOf(approvalId)).toBe('pending');
  expect(await latest()).toMatchObject({ action: 'POST /api/teams', outcome: 'failed' });
});

test('a request beyond its permission is recorded with who made it', async () => {
  await person.admin.request('GET', '/api/sso');
  await expect
    .poll(async () => (await entries(`outcome=refused&person=${person.id}`)).items)
    .toMatchObject([{ target: 'GET /api/sso', reason: expect.stringContaining('sign_in.manage') }]);
});

test('strangers are counted, and cannot make it grow', async () => {
  const counted = async () => {
    const { items, total } = await entries('outcome=refused');
    return { total, count: items.reduce((sum, { count }) => sum + count, 0) };
  };
  const before = await counted();
  const knock = (index) =>
    adminClient(sluice.url, {
      authorization: `Bearer a-wrong-token-${index}`,
      'x-forwarded-for': `2001:db8:${index % 300}::1`,
    }).request('POST', '/api/teams', {});
  for (let from = 0; from < 600; from += 50)
    await Promise.all(Array.from({ length: 50 }, (_, index) => knock(from + index)));

  await expect.poll(async () => (await counted()).count).toBe(before.count + 600);
  expect((await counted()).total).toBe(201);
  const refused = (await storedTrail()).filter(({ outcome }) => outcome === 'refused');
  expect(refused.every(({ expiresAt }) => expiresAt > new Date())).toBe(true);
  expect(searchable(refused)).not.toContain('a-wrong-token');
});

test('a change is seen exactly when a value differs, and a secret field never shows', async () => {
  const row = fc.dictionary(
    fc.constantFrom('a', 'b', 'c'),
    fc.oneof(fc.string(), fc.array(fc.nat(2))),
    { noNullPrototype: true },
  );
  const secretName = fc.constantFrom('sealed', 'sealedKey', 'passwordHash', 'keyHash', 'tokenHash');
  await fc.assert(
    fc.property(row, row, secretName, (was, is, name) => {
      const differs = ['a', 'b', 'c'].some(
        (key) => JSON.stringify(was[key]) !== JSON.stringify(is[key]),
      );
      const hidden = { [name]: 'S3CRET' };
      const withSecrets = { ...is, ...hidden, inner: hidden, list: [{ inner: hidden }] };
      return (
        differs === (changeOf('teams', 'id', was, is) !== undefined) &&
        !JSON.stringify(changeOf('teams', 'id', was, withSecrets)).includes('S3CRET')
      );
    }),
  );
});
