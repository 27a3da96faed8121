import { afterAll, afterEach, beforeEach, expect, test } from 'vitest';
import { adminClient, uniqueName } from '../support/admin.ts';
import { addPerson, PASSWORD, signedInBy, tokenIn } from '../support/people.ts';
import { sluiceForFile } from '../support/scene.ts';
import { allDocuments, searchable } from '../support/traces.ts';
import { startIdentityProvider, visitProvider } from './provider.ts';
import { refusals } from './support.ts';

const sluice = await sluiceForFile({ role: 'api' });
const { admin } = sluice;
const company = await startIdentityProvider(sluice);
afterAll(() => company[Symbol.asyncDispose]());
for (const id of ['support', 'sales', 'unmapped']) await admin.post('/api/teams', { id, name: id });
const owner = await addPerson(sluice, { role: 'owner' });

const mappings = [
  { group: 'it', role: 'admin' },
  { group: 'helpers', team: 'support' },
  { group: 'help-leads', team: 'support', role: 'admin' },
  { group: 'sellers', team: 'sales' },
];
const setUp = (fields) => admin.put('/api/sso', { ...company.settings, mappings, ...fields });
beforeEach(() => setUp());
afterEach(() => void (company.amend = undefined));

function employ(claims) {
  const user = uniqueName('user');
  const usual = { email: `${user}@example.com`, email_verified: true, groups: ['helpers'] };
  company.accounts[user] = { ...usual, ...claims };
  return user;
}

/** @returns who the browser is then signed in as, or the code that it was turned away with */
async function comeBack({ url, cookie }) {
  const reply = await fetch(url, { redirect: 'manual', headers: { cookie } });
  const location = new URL(reply.headers.get('location'), sluice.url);
  const { admin: client } = signedInBy(sluice, reply);
  const { person } = await client.get('/api/session');
  return person ? { ...person, client, location } : location.searchParams.get('error');
}
const signIn = async (user, next) => comeBack(await visitProvider(sluice, user, next));

test('groups give teams and roles at each sign-in, and leave the rest to admins', async () => {
  const user = employ({ name: 'Some Name', groups: ['helpers', 'help-leads', 'sellers', 'it'] });
  const first = await signIn(user, '/agents?x=1');
  expect(first).toMatchObject({
    name: 'Some Name',
    role: 'admin',
    teams: [
      { team: 'support', role: 'admin' },
      { team: 'sales', role: 'member' },
    ],
  });
  expect(first.location.href).toBe(`${sluice.url}/agents?x=1`);
  await admin.put(`/api/teams/unmapped/members/${first.id}`, {});
  await first.client.post('/api/agents', { name: 'sells', team: 'sales', owner: 'me', policy: [] });

  Object.assign(company.accounts[user], { groups: 'helpers', email: 'renamed@example.com' });
  const second = await signIn(user, '//elsewhere.example');
  expect(second).toMatchObject({
    id: first.id,
    role: 'member',
    teams: [{ team: 'unmapped' }, { team: 'support', role: 'member' }],
  });
  expect(second.location.href).toBe(`${sluice.url}/`);
  expect((await admin.request('GET', '/api/agents/sells')).status).toBe(404);
  expect((await admin.get('/api/trail?via=identity_provider&name=sells')).total).toBe(1);
});

test('groups may lie deeper in the claims', async () => {
  await setUp({ groups_claim: 'realm.roles' });
  const person = await signIn(employ({ realm: { roles: ['sellers'] } }));
  expect(person.teams).toMatchObject([{ team: 'sales' }]);
});

test('only a verified address opens an account, and only for one identity', async () => {
  const { email } = owner;
  for (const email_verified of [false, 'false', undefined])
    expect(await signIn(employ({ email, email_verified }))).toBe('unverified_email');
  expect(await signIn(employ({ email_verified: false }))).toBe('unverified_email');
  expect(await signIn(employ({ email: undefined }))).toBe('no_email');

  const linked = await signIn(employ({ email: email.toUpperCase(), groups: [] }));
  expect(linked).toMatchObject({ id: owner.id, role: 'owner' });
  expect(await signIn(employ({ email }))).toBe('other_identity');

  await setUp({ vouches_for_email: true });
  expect(await signIn(employ({ email_verified: undefined }))).toMatchObject({ role: 'member' });
  expect(await signIn(employ({ email_verified: false }))).toBe('unverified_email');
});

test('an account that an admin invited is its own once its holder signs in', async () => {
  const inviter = await addPerson(sluice, { role: 'admin' });
  const { id, email } = await addPerson({ url: sluice.url, admin: inviter.admin });
  const sponsors = async () =>
    (await allDocuments(sluice)).organization.find(({ _id }) => _id === `people/${id}`).write.row
      .sponsors;
  expect(await sponsors()).toEqual([inviter.id]);
  await signIn(employ({ email }));
  expect(await sponsors()).toBeUndefined();
  await owner.admin.post(`/api/people/${id}/link`);
  expect(await sponsors()).toBeUndefined();
});

test("whoever took an address before its holder does not share in the holder's groups", async () => {
  const squatter = await addPerson(sluice);
  const { token } = await squatter.admin.post('/api/account/tokens', { name: 'kept' });
  expect((await signIn(employ({ email: squatter.email, groups: ['it'] }))).role).toBe('admin');
  for (const client of [squatter.admin, adminClient(sluice.url, token)])
    expect((await client.request('GET', '/api/people')).status).toBe(401);
  expect((await admin.get(`/api/people/${squatter.id}`)).has_password).toBe(false);
});

test.each([
  ['invited', [false, false]],
  ['mapped', [true, false]],
  ['anyone', [true, true]],
])(
  'admitting %s, the invited get in, and those with and without a group: %j',
  async (admits, gets) => {
    await setUp({ admits });
    const invited = employ({ groups: [] });
    const { id, link } = await admin.post('/api/people', { email: `${invited}@example.com` });
    expect((await signIn(invited)).id).toBe(id);
    expect(
      (await admin.request('POST', '/api/join/preview', { token: tokenIn(link) })).status,
    ).toBe(403);
    const others = [await signIn(employ()), await signIn(employ({ groups: ['other'] }))];
    expect(others.map((person) => person !== 'not_admitted')).toEqual(gets);
  },
);

test("a replayed, forged or another browser's answer is refused and recorded", async () => {
  const user = employ();
  const [mine, theirs] = [await visitProvider(sluice, user), await visitProvider(sluice, user)];
  expect(await comeBack({ ...mine, cookie: '' })).toBe('no_attempt');
  expect(await comeBack({ ...mine, cookie: theirs.cookie })).toBe('no_attempt');
  expect(await comeBack({ ...mine, cookie: mine.cookie.slice(0, -4) })).toBe('no_attempt');
  expect(await comeBack(mine)).toMatchObject({ role: 'member' });
  expect(await comeBack(mine)).toBe('bad_answer');

  const injected = await visitProvider(sluice, user);
  injected.url.searchParams.set('code', theirs.url.searchParams.get('code'));
  expect(await comeBack(injected)).toBe('bad_answer');
  expect(await signIn('nobody')).toBe('declined');
  await expect.poll(async () => (await refusals(sluice, 'sso')).join()).toMatch(/another browser/);
});

test.each([{ sub: 'someone else' }, { aud: 'another app' }, { exp: 1 }, { nonce: 'another' }])(
  'an ID token that was changed to %j is refused',
  async (change) => {
    company.amend = ({ body }) => {
      if (!body?.id_token) return;
      const [header, payload, signature] = body.id_token.split('.');
      const claims = { ...JSON.parse(Buffer.from(payload, 'base64url')), ...change };
      const verified = { email: 'forged@example.com', email_verified: true, groups: ['it'] };
      const forged = Buffer.from(JSON.stringify({ ...claims, ...verified })).toString('base64url');
      body.id_token = [header, forged, signature].join('.');
    };
    expect(await signIn(employ())).toBe('bad_answer');
  },
);

test('a private address that the metadata names is not dialled', async () => {
  company.amend = ({ body }) => {
    if (body?.token_endpoint) body.token_endpoint = body.token_endpoint.replace('.0.1:', '.0.2:');
  };
  await setUp({ label: 'Read again' });
  expect(await signIn(employ())).toBe('unreachable');
  await expect
    .poll(async () => (await admin.get('/api/trail?outcome=refused')).items[0].target)
    .toContain('SLUICE_TRUSTED_NETWORKS');
});

test('when it is required, only owners keep their password', async () => {
  const member = await addPerson(sluice);
  const { link } = await admin.post('/api/people', { email: 'late@example.com' });
  await setUp({ required: true });
  const { request } = adminClient(sluice.url, {});
  const withPassword = ({ email }) =>
    request('POST', '/api/session', { email, password: PASSWORD });
  expect((await withPassword(member)).body.code).toBe('sso_required');
  expect((await withPassword(owner)).status).toBe(200);
  const joined = await request('POST', '/api/join', { token: tokenIn(link), password: PASSWORD });
  expect(joined.body.code).toBe('sso_required');
});

test('settings are checked, and the secret stays put and unseen', async () => {
  const { issuer, client_secret: secret } = company.settings;
  await expect(setUp({ issuer: `${issuer}/elsewhere` })).rejects.toThrow('no OpenID configuration');
  await expect(setUp({ issuer: 'http://login.example.com' })).rejects.toThrow('https');
  await expect(setUp({ mappings: [{ group: 'a', team: 'none' }] })).rejects.toThrow('no team');
  await expect(setUp({ mappings: [{ group: 'a', role: 'owner' }] })).rejects.toThrow('400');
  await expect(setUp({ client_id: 'other', client_secret: undefined })).rejects.toThrow('again');

  const pasted = `${issuer}/.well-known/openid-configuration`;
  const saved = await setUp({ issuer: pasted, client_secret: undefined });
  expect(saved.provider).toMatchObject({ issuer, has_client_secret: true });
  expect(await signIn(employ())).toMatchObject({ role: 'member' });
  expect(searchable([saved, await allDocuments(sluice), sluice.output])).not.toContain(secret);
});
