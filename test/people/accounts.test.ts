import { once } from 'node:events';
import { request as rawRequest } from 'node:http';
import { request } from 'undici';
import { afterAll, describe, expect, test } from 'vitest';
import { clientAddress } from '../../api/client-address.ts';
import { parseNetwork } from '../../core/outbound/address.ts';
import { adminClient, uniqueName } from '../support/admin.ts';
import { wireClient } from '../support/agent.ts';
import { addPerson, PASSWORD, signedInBy, tokenIn } from '../support/people.ts';
import { sluiceForFile } from '../support/scene.ts';
import { allDocuments, searchable } from '../support/traces.ts';
import { readTool, startUpstream } from '../support/upstream.ts';
import { backdate, refusals } from './support.ts';

const sluice = await sluiceForFile({
  role: 'api',
  env: { SLUICE_TRUSTED_NETWORKS: '127.0.0.1', SLUICE_TRUSTED_PROXIES: '127.0.0.1' },
});
const replica = await sluice.replica({ role: 'api' });
afterAll(() => replica.stop());
const { admin } = sluice;
await admin.post('/api/teams', { id: 'team', name: 'Team' });
const owner = await addPerson(sluice, { role: 'owner' });

const visitor = (headers = {}, at = sluice) => adminClient(at.url, headers);
const join = (link, fields) =>
  visitor().request('POST', '/api/join', { token: tokenIn(link), password: PASSWORD, ...fields });
const signIn = (email, password, from = visitor()) =>
  from.request('POST', '/api/session', { email, password });
const opens = async (client) => (await client.request('GET', '/api/instance')).status === 200;
const invite = (by = admin, fields = {}) =>
  by.post('/api/people', { email: `${uniqueName('guest')}@example.com`, ...fields });
async function tokenOf(person, at = sluice) {
  const made = await person.admin.post('/api/account/tokens', { name: 'script' });
  return { ...made, client: adminClient(at.url, made.token) };
}

describe('an invitation', () => {
  test('lets one person in, with the role that it gives, however many open it at once', async () => {
    const { link, email } = await invite(admin, { teams: [{ team: 'team', role: 'admin' }] });
    expect((await signIn(email, '')).status).toBe(401);
    expect((await join(link, { password: 'short' })).status).toBe(400);
    const replies = await Promise.all([1, 2, 3].map(() => join(link, { name: 'Guest' })));
    const joined = replies.filter(({ status }) => status === 200);
    expect(joined.map(({ body }) => body)).toMatchObject([
      { name: 'Guest', role: 'member', teams: [{ team: 'team', role: 'admin' }] },
    ]);
    const { cookie } = signedInBy(sluice, joined[0]);
    expect(await opens(visitor({ cookie }, replica))).toBe(true);
    expect(
      (await admin.request('POST', '/api/people', { email: ` ${email.toUpperCase()}` })).body.code,
    ).toBe('email_taken');
  });

  test('that is forged, replaced, expired or withdrawn is refused and recorded', async () => {
    const [replaced, expired, withdrawn] = [await invite(), await invite(), await invite()];
    await admin.post(`/api/people/${replaced.id}/link`);
    await admin.delete(`/api/people/${withdrawn.id}`);
    await backdate(sluice, `people/${expired.id}`, 'link.expiresAt');
    for (const link of [`${expired.link}x`, replaced.link, expired.link, withdrawn.link])
      expect((await join(link)).body.code).toBe('bad_link');
    await expect
      .poll(() => refusals(sluice, 'link'))
      .toContainEqual(expect.stringContaining('expired'));
  });

  test('is worth no more than its maker, who knows it', async () => {
    const maker = await addPerson(sluice, { role: 'admin' });
    const [promoted, orphaned] = [await invite(maker.admin), await invite(maker.admin)];
    await owner.admin.patch(`/api/people/${promoted.id}`, { role: 'owner' });
    expect((await join(promoted.link)).status).toBe(403);
    await admin.delete(`/api/people/${maker.id}`);
    expect((await join(orphaned.link)).status).toBe(403);
  });
});

test('the last owner can be neither removed nor demoted, even by two owners at once', async () => {
  const path = `/api/people/${owner.id}`;
  await invite(admin, { role: 'owner' });
  expect((await admin.request('DELETE', path)).body.code).toBe('last_owner');
  expect((await owner.admin.request('PATCH', path, { role: 'admin' })).body.code).toBe(
    'last_owner',
  );

  const second = await addPerson(sluice, { role: 'owner' });
  await expect
    .poll(async () => (await replica.admin.request('GET', `/api/people/${second.id}`)).status)
    .toBe(200);
  const replies = await Promise.all([
    admin.request('PATCH', path, { role: 'admin' }),
    replica.admin.request('PATCH', `/api/people/${second.id}`, { role: 'admin' }),
  ]);
  expect(replies.map(({ status }) => status).toSorted((a, b) => a - b)).toEqual([200, 409]);
});

describe('a password', () => {
  test('is changed with the current one, which ends every other session', async () => {
    const person = await addPerson(sluice);
    const elsewhere = signedInBy(sluice, await signIn(person.email, PASSWORD));
    const change = (client, current_password) =>
      client.request('PUT', '/api/account/password', {
        current_password,
        password: 'another long one',
      });
    expect((await change(person.admin, 'a guess')).body.code).toBe('wrong_password');
    expect((await change((await tokenOf(person)).client, PASSWORD)).status).toBe(403);

    const here = signedInBy(sluice, await change(person.admin, PASSWORD));
    expect([await opens(here.admin), await opens(elsewhere.admin)]).toEqual([true, false]);
    expect((await signIn(person.email, PASSWORD)).status).toBe(401);
    expect((await signIn(person.email, 'another long one')).status).toBe(200);
  });

  test.each([
    ['an admin', async ({ id }) => (await admin.post(`/api/people/${id}/link`)).link],
    [
      'the command',
      async ({ email }) =>
        /http\S+/.exec((await sluice.command(['password:reset', email.toUpperCase()])).stdout)[0],
    ],
  ])('reset by %s shuts out whoever had it, and a link sets a new one', async (_, reset) => {
    const person = await addPerson(sluice);
    const { client } = await tokenOf(person);
    const link = await reset(person);
    await expect.poll(() => opens(person.admin)).toBe(false);
    expect(await opens(client)).toBe(false);
    expect((await signIn(person.email, PASSWORD)).status).toBe(401);
    expect((await join(link, { password: 'another long one' })).body.id).toBe(person.id);
    expect((await signIn(person.email, 'another long one')).status).toBe(200);
  });

  test('reset by the command is put down to the command line', async () => {
    const { items } = await admin.get('/api/trail?via=command');
    expect(items).toMatchObject([{ action: 'sluice password:reset', outcome: 'done' }]);
  });
});

test('an API token does what its owner can do today, until it is revoked or expires', async () => {
  const person = await addPerson(sluice, { role: 'admin' });
  const [revoked, expired] = [await tokenOf(person), await tokenOf(person)];
  expect((await revoked.client.request('GET', '/api/people')).status).toBe(200);
  expect(
    (await revoked.client.request('POST', '/api/account/tokens', { name: 'more' })).status,
  ).toBe(403);
  expect((await wireClient(sluice, revoked.token).send('tools/list')).status).toBe(401);
  await admin.patch(`/api/people/${person.id}`, { role: 'member' });
  expect((await revoked.client.request('GET', '/api/people')).status).toBe(403);

  await person.admin.delete(`/api/account/tokens/${revoked.id}`);
  await backdate(sluice, `apiTokens/${expired.id}`, 'expiresAt');
  expect([await opens(revoked.client), await opens(expired.client)]).toEqual([false, false]);
  await expect
    .poll(() => refusals(sluice, 'token'))
    .toContain('The API token "script" has expired.');
  const stored = searchable(await allDocuments(sluice)) + sluice.output;
  for (const secret of [revoked.token, expired.token, PASSWORD])
    expect(stored).not.toContain(secret);
});

test('removing a person ends all that acts in their name, on every replica', async () => {
  await using upstream = await startUpstream({ tools: [readTool('look')] });
  const person = await addPerson(sluice, { team: 'team' });
  const connector = { name: 'theirs', scope: 'personal', auth: 'token', token: 'their credential' };
  await person.admin.addConnector(upstream, connector);
  const agent = { name: 'theirs', team: 'team', owner: 'me', policy: ['*'] };
  const { key } = await person.admin.post('/api/agents', agent);
  const { token } = await tokenOf(person);
  const credentials = [{ cookie: person.cookie }, { authorization: `Bearer ${token}` }];
  const works = async (at) => [
    ...(await Promise.all(credentials.map((headers) => opens(visitor(headers, at))))),
    (await wireClient(at, key).call('theirs__look')).status === 200,
  ];
  await expect.poll(() => works(replica)).toEqual([true, true, true]);
  const streams = await Promise.all(
    credentials.map((headers) => request(`${replica.url}/api/events`, { headers })),
  );

  await admin.delete(`/api/people/${person.id}`);
  expect(await works(sluice)).toEqual([false, false, false]);
  await Promise.all(streams.map(({ body }) => body.text()));
  expect(await works(replica)).toEqual([false, false, false]);
  expect((await signIn(person.email, PASSWORD)).status).toBe(401);
  expect((await admin.get(`/api/trail?person=${person.email}&kind=agents`)).total).toBe(1);
  const { organization } = await allDocuments(sluice);
  const left = organization.flatMap(({ write }) => write?.row ?? []);
  expect(JSON.stringify(left)).not.toMatch(new RegExp(`theirs|${person.id}`));
});

describe('a request that its sender stretches', () => {
  test.each([
    ['is demoted', ({ id }) => admin.patch(`/api/people/${id}`, { role: 'member' })],
    ['is reset', ({ id }) => admin.post(`/api/people/${id}/link`)],
    ['loses its token', (person, { id }) => person.admin.delete(`/api/account/tokens/${id}`)],
  ])('with a slow body does nothing once the sender %s', async (_, lose) => {
    const person = await addPerson(sluice, { role: 'admin' });
    const made = await tokenOf(person);
    const slow = rawRequest(`${sluice.url}/api/people/${person.id}`, {
      method: 'PATCH',
      headers: {
        authorization: `Bearer ${made.token}`,
        'content-type': 'application/json',
        expect: '100-continue',
      },
    });
    await once(slow, 'continue');
    await lose(person, made);
    const [reply] = await once(slow.end('{"role": "admin", "name": "Back"}'), 'response');
    expect(reply.resume().statusCode).toBe(403);
  });

  test('with a slow server leaves nothing behind once the sender is removed', async () => {
    const person = await addPerson(sluice);
    let removal;
    await using upstream = await startUpstream({
      tools: [readTool('look')],
      intercept: () => (removal ??= admin.delete(`/api/people/${person.id}`)),
    });
    const adding = person.admin.addConnector(upstream, { name: 'late', scope: 'personal' });
    await expect(adding).rejects.toThrow('Your access changed');
    expect((await admin.request('GET', '/api/connectors/late')).status).toBe(404);
  });
});

describe('guessing a password', () => {
  const from = (forwarded, at) => visitor({ 'x-forwarded-for': forwarded }, at);
  const tally = (replies) => replies.filter(({ status }) => status === 401).length;
  const times = (count, ask) =>
    Promise.all(Array.from({ length: count }, (_, index) => ask(index)));

  test('stops after ten tries over all replicas, whatever the guesser writes in a header', async () => {
    const { email } = await addPerson(sluice);
    const guesses = await times(14, (index) =>
      signIn(
        email,
        'a guess',
        from(`198.51.100.${index}, 203.0.113.1`, [sluice, replica][index % 2]),
      ),
    );
    expect(tally(guesses)).toBe(10);
    expect((await signIn(email, PASSWORD, from('203.0.113.1'))).body.code).toBe(
      'too_many_attempts',
    );
    expect((await signIn(email, PASSWORD, from('203.0.113.2'))).status).toBe(200);
    await expect
      .poll(async () => (await admin.get('/api/trail?outcome=refused')).items)
      .toContainEqual(
        expect.objectContaining({
          target: email,
          actor: expect.objectContaining({ address: '203.0.113.1' }),
        }),
      );
  });

  test('from many addresses stops too, and locks out no browser that has signed in before', async () => {
    const browserOf = async ({ email }) => {
      const cookies = (await signIn(email, PASSWORD)).headers.getSetCookie();
      return visitor({ cookie: cookies.find((one) => one.includes('_browser_')).split(';')[0] });
    };
    const person = await addPerson(sluice);
    const [theirs, anothers] = [await browserOf(person), await browserOf(owner)];
    const guesses = await times(52, (index) =>
      signIn(person.email, 'a guess', from(`192.0.2.${index}`)),
    );
    expect(tally(guesses)).toBe(50);
    expect((await signIn(person.email, PASSWORD, anothers)).status).toBe(429);
    expect((await signIn(person.email, PASSWORD, theirs)).status).toBe(200);
    expect(tally(await times(11, () => signIn(person.email, 'a guess', theirs)))).toBe(10);
  });

  test.each([
    ['203.0.113.9', '198.51.100.1', '203.0.113.9'],
    ['::ffff:10.0.0.1', 'spoofed, 198.51.100.1:4711, 10.0.0.2', '198.51.100.1'],
    ['10.0.0.1', 'unknown', '10.0.0.1'],
    ['10.0.0.1', undefined, '10.0.0.1'],
    ['10.0.0.1', '[2001:db8:1:2:3:4:5:6]:443', '2001:db8:1:2::/64'],
  ])('from %s with X-Forwarded-For %s counts as %s', (remoteAddress, forwarded, expected) => {
    const incoming = { socket: { remoteAddress }, headers: { 'x-forwarded-for': forwarded } };
    expect(clientAddress(incoming, { trustedProxies: [parseNetwork('10.0.0.0/8')] })).toBe(
      expected,
    );
  });
});

test("another site's page can do nothing with a person's cookie", async () => {
  const { cookie } = await addPerson(sluice, { role: 'admin' });
  const send = (headers) =>
    visitor({ cookie, ...headers }).request('POST', '/api/teams', { id: 'forged', name: 'Forged' });
  for (const origin of [
    'https://elsewhere.example',
    replica.url.replace('127.0.0.1', 'localhost'),
    'null',
  ])
    expect((await send({ origin })).body.code).toBe('wrong_origin');
  const form = await fetch(`${sluice.url}/api/teams`, {
    method: 'POST',
    headers: { cookie, 'content-type': 'text/plain' },
    body: JSON.stringify({ id: 'forged', name: 'Forged' }),
  });
  expect(form.status).toBe(415);
  expect(form.headers.get('content-security-policy')).toContain("default-src 'none'");
  const policy = (await fetch(`${sluice.url}/people`)).headers.get('content-security-policy');
  expect(policy).toMatch(/script-src 'self' 'sha256-[^' ]+';/);
  expect(policy).not.toContain('unsafe-inline');
});
