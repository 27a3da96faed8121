import { describe, expect, test, vi } from 'vitest';
import { callBack, connectVendor, consent, startVendor } from '../oauth/vendor.ts';
import { wireClient } from '../support/agent.ts';
import { applyConfig, declared } from '../support/config.ts';
import { addPerson, PASSWORD, tokenIn } from '../support/people.ts';
import { sluiceForFile, textOf } from '../support/scene.ts';
import { allDocuments, searchable } from '../support/traces.ts';
import { readTool, textResult } from '../support/upstream.ts';
import { personOn, startTokenServer } from './accounts.ts';

const sluice = await sluiceForFile();
const { admin } = sluice;
const owner = { name: 'Owner', email: 'owner@example.com', password: PASSWORD };
await admin.post('/api/setup', { token: tokenIn(sluice.setupLink), ...owner });

/** `expect.poll` loses its test among concurrent ones. */
const until = (read, expected) =>
  vi.waitFor(async () => expect(await read()).toEqual(expected), { timeout: 60_000 });
const ownGrants = (connector) =>
  sluice.withDatabase((db) =>
    db.collection('oauth_grants').countDocuments({ connector, person: { $type: 'string' } }),
  );
const tokensSeen = (server) => server.calls.map(({ headers }) => headers.authorization);

async function withTokens(options, fields = { auth: 'token', token: 'good-discovery' }) {
  const server = await startTokenServer(options);
  const { name } = await admin.addConnector(server, { own_accounts: true, ...fields });
  const path = `/api/connectors/${name}`;
  return {
    server,
    name,
    path,
    person: await personOn(sluice, name),
    [Symbol.asyncDispose]: () => server.stop(),
  };
}

async function withOAuth(options) {
  const vendor = await startVendor(options);
  const { name, path } = await connectVendor(sluice, vendor, { own_accounts: true });
  const people = [await personOn(sluice, name), await personOn(sluice, name)];
  return { vendor, name, path, people, [Symbol.asyncDispose]: vendor[Symbol.asyncDispose] };
}

async function expectHealthy({ name, path }) {
  expect((await admin.get(path)).status).toBe('connected');
  expect((await admin.get('/api/inbox')).items.map((item) => item.connector)).not.toContain(name);
}

describe.concurrent('own accounts', { timeout: 180_000 }, () => {
  test('a refresh that is answered after its caller gave up keeps the rotated token', async () => {
    await using vendor = await startVendor();
    const connected = await connectVendor(sluice, vendor);
    const mayAnswer = Promise.withResolvers();
    vendor.beforeTokenAnswer = () => mayAnswer.promise;
    await vendor.dropAccessToken();

    await admin.patch(connected.path, { timeout_s: 1 });
    // On a busy machine the call itself may run out of that second first.
    await until(
      async () => (await connected.call()).error.message,
      expect.stringMatching(/has not answered yet/),
    );
    await admin.patch(connected.path, { timeout_s: 60 });
    mayAnswer.resolve();
    expect((await connected.call()).result).toBeDefined();
    expect(vendor.refreshes).toBe(1);
    await vendor.dropAccessToken();
    expect((await connected.call()).result).toBeDefined();
  });

  test("two people call at once 1,000 times, and no call carries the other's token or session", async () => {
    const tools = [readTool('look', { run: ({ who }) => textResult(who) })];
    await using scene = await withOAuth({ kind: 'legacy', tools });
    const { vendor, people } = scene;
    for (const person of people) await person.authorize();
    const seen = [];
    vendor.interceptCall = (_, message, { accountId }) => {
      if (message?.method === 'tools/call') seen.push([message.params.arguments.who, accountId]);
    };

    const lane = async (person, index) => {
      for (let round = 0; round < 100; round++) {
        // A renewal on the way, while both are calling.
        if (index === 0 && round === 50 && person === people[1]) await vendor.dropAccessToken();
        expect(textOf(await person.client.call('look', { who: person.name }))).toBe(person.name);
      }
    };
    await Promise.all(
      people.flatMap((one) => Array.from({ length: 10 }, (_, at) => lane(one, at))),
    );

    expect(seen).toHaveLength(2_000);
    expect(seen.filter(([who, account]) => who !== account)).toEqual([]);
    expect(vendor.refreshes).toBe(1);
    const bySession = Map.groupBy(vendor.upstream.calls, ({ session }) => session.id);
    const callers = [...bySession.values()].map(
      (calls) => new Set(calls.map((call) => call.arguments.who)).size,
    );
    expect(callers).toEqual([1, 1]);
  });

  test('with no account there is a link, no approval, and no other credential', async () => {
    await using scene = await withTokens({
      capabilities: { tools: {}, prompts: {} },
      methods: { 'prompts/list': () => ({ prompts: [] }) },
    });
    const { server, name, person } = scene;
    await (await personOn(sluice, name)).enter('good-colleague');
    const link = `${sluice.url}/connections?connect=${name}`;

    for (const tool of ['look', 'send']) {
      const reply = await person.client.call(tool);
      expect([reply.code, reply.result.isError]).toEqual(['credential_required', true]);
      expect(textOf(reply)).toContain(link);
    }
    const prompt = await person.client.send('prompts/get', { name: 'any' });
    expect([prompt.code, prompt.error.message]).toEqual([
      'credential_required',
      expect.stringContaining(link),
    ]);
    const ownerless = wireClient(sluice, (await admin.addAgent([`connector:${name}`])).key);
    const reply = await ownerless.call(`${name}__look`);
    expect([reply.code, textOf(reply)]).toEqual([
      'credential_required',
      expect.stringContaining('belongs to nobody'),
    ]);

    expect(server.calls).toEqual([]);
    expect((await admin.get(`/api/approvals?agent=${person.agent.name}`)).items).toEqual([]);
    expect((await admin.get(`/api/requests?agent=${person.agent.name}`)).items).toMatchObject(
      Array(3).fill({ outcome: 'rejected', error_code: 'credential_required' }),
    );
  });

  test("an approved call runs with its owner's account as it is at dispatch, or not at all", async () => {
    await using scene = await withTokens();
    const { server, person } = scene;
    const approveAfter = async (number, meanwhile) => {
      const { approvalId } = await person.client.call('send', { number });
      await meanwhile();
      await admin.decide(approvalId, 'approve');
      await until(
        async () => (await admin.get(`/api/approvals/${approvalId}`)).status === 'approved',
        false,
      );
      return person.client.collect(approvalId);
    };
    await person.enter('good-first');
    expect((await approveAfter(1, () => person.enter('good-second'))).code).toBeUndefined();
    expect((await approveAfter(2, () => person.admin.delete(person.path))).code).toBe(
      'credential_required',
    );

    await person.enter('good-third');
    const heir = await addPerson(sluice, { team: person.agent.team });
    await heir.admin.put(person.path, { token: 'good-heir' });
    let handed;
    await approveAfter(3, async () => {
      handed = await admin.patch(`/api/agents/${person.agent.name}`, { owner: heir.id });
    });
    expect((await person.client.call('look')).status).toBe(401);
    expect(tokensSeen(server)).toEqual(['Bearer good-second']);
    await wireClient(sluice, handed.key).call(`${scene.name}__look`);
    expect(tokensSeen(server).at(-1)).toBe('Bearer good-heir');
  });

  test('a token is tried before it is kept, starts a session of its own, and shows nowhere', async () => {
    await using scene = await withTokens({ kind: 'legacy' });
    const { server, person } = scene;
    await person.enter('  Bearer good-alpha-secret\n');
    for (const [token, status] of [
      ['mistyped', 422],
      [' ', 400],
      ['good-\nx', 400],
      ['good-é', 400],
      [`good-${'x'.repeat(9_000)}`, 400],
    ])
      expect((await person.admin.request('PUT', person.path, { token })).status).toBe(status);
    expect(textOf(await person.client.call('look'))).not.toContain('alpha');
    await person.enter('good-beta-secret');
    await person.client.call('look');

    expect(tokensSeen(server)).toEqual(['Bearer good-alpha-secret', 'Bearer good-beta-secret']);
    expect(server.calls[0].session.id).not.toBe(server.calls[1].session.id);
    const stored = await allDocuments(sluice);
    expect(searchable(stored) + sluice.output).not.toMatch(/alpha-secret|beta-secret/);
    expect(JSON.stringify(stored)).toContain('"kind":"accounts"');
  });

  test('a token takes the place of the one secret header, and it must be plain which that is', async () => {
    const key = { name: 'X-Api-Key', value: 'good-discovery' };
    const headers = [{ name: 'X-Region', value: 'eu' }, key];
    await using scene = await withTokens({ header: 'x-api-key' }, { auth: 'headers', headers });
    expect(await scene.person.enter('good-mine')).toMatchObject({ token_header: 'X-Api-Key' });
    await scene.person.client.call('look');
    expect(scene.server.calls[0].headers).toMatchObject({
      'x-api-key': 'good-mine',
      'x-region': 'eu',
    });
    expect(scene.server.calls[0].headers.authorization).toBeUndefined();

    for (const unclear of [[], [key, { name: 'X-App-Key', value: 'another' }]]) {
      const { body } = await admin.request('PATCH', scene.path, { auth: 'none', headers: unclear });
      expect(body.detail).toMatch(/exactly one secret header/);
    }
  });

  test("a refused token is its person's to mend, and the connector stays healthy", async () => {
    await using scene = await withTokens();
    const { server, person } = scene;
    await person.enter('good-mine');
    server.refused.add('good-mine');
    expect((await person.client.call('look')).code).toBe('credential_required');
    expect((await person.account()).state).toBe('refused');
    await expectHealthy(scene);

    server.refused.clear();
    expect((await person.client.call('look')).code).toBeUndefined();
    expect((await person.account()).state).toBe('active');
  });

  test("an expired authorization is its person's to mend, and the connector stays healthy", async () => {
    await using scene = await withOAuth();
    const { vendor, name, path, people } = scene;
    const [other, person] = people;
    await other.authorize();
    expect((await person.authorize()).location).toBe(`/connections?connect=${name}`);
    await vendor.dropRefreshToken();
    await vendor.dropAccessToken();
    for (const tool of ['look', 'send'])
      expect((await person.client.call(tool)).code).toBe('credential_required');
    expect((await other.client.call('look')).code).toBeUndefined();
    await expectHealthy(scene);
    expect((await admin.get(`${path}/accounts`)).items).toMatchObject([
      { email: person.email, state: 'expired' },
      { email: other.email, state: 'active' },
    ]);
    expect((await other.admin.request('GET', `${path}/accounts`)).status).toBe(403);

    await person.authorize();
    expect((await person.client.call('look')).code).toBeUndefined();
  });

  test('only an admin is told why an authorization cannot begin', async () => {
    await using scene = await withOAuth();
    const [person] = scene.people;
    scene.vendor.metadata = { code_challenge_methods_supported: ['plain'] };
    const told = async (on) => (await on.request('POST', `${person.path}/authorize`)).body.detail;
    expect(await told(admin)).toMatch(/PKCE/);
    expect(await told(person.admin)).toMatch(/^The vendor's sign-in is not available/);
  });

  test('nobody finishes an authorization that another began', async () => {
    await using scene = await withOAuth();
    const [one, other] = scene.people;
    const back = await consent((await one.admin.post(`${one.path}/authorize`)).authorize_url);
    expect((await callBack(sluice, back, { cookie: other.cookie })).code).toBe('wrong_person');
    expect(await ownGrants(scene.name)).toBe(0);
  });

  test.for([
    ['they disconnect', (_, person) => person.admin.delete(person.path)],
    ['an admin disconnects them', ({ path }, { id }) => admin.delete(`${path}/accounts/${id}`)],
    ['they are removed', (_, { id }) => admin.delete(`/api/people/${id}`)],
    ['own accounts are turned off', ({ path }) => admin.patch(path, { own_accounts: false })],
    [
      'the connector is deleted',
      async ({ path }) => {
        for (const agent of (await admin.get(path)).used_by)
          await admin.delete(`/api/agents/${agent}`);
        await admin.delete(path);
      },
    ],
  ])('an account is revoked at the vendor when %s', async ([, end]) => {
    await using scene = await withOAuth();
    const discovery = scene.vendor.tokens();
    const [person] = scene.people;
    await person.authorize();
    const own = scene.vendor.tokens().filter((token) => !discovery.includes(token));
    await end(scene, person);
    await person.client.call('look');
    expect(tokensSeen(scene.vendor.upstream)).not.toContain(`Bearer ${own[0]}`);
    await until(() => ownGrants(scene.name), 0);
    expect((await scene.vendor.knownTokens()).filter((token) => own.includes(token))).toEqual([]);
  });

  test('a token outlasts an edit, but does not follow to another address', async () => {
    await using scene = await withTokens();
    await using elsewhere = await startTokenServer();
    const { path, person } = scene;
    await person.enter('good-mine');
    await admin.patch(path, { token: 'good-rotated', timeout_s: 30 });
    expect((await person.client.call('look')).code).toBeUndefined();

    await admin.patch(path, { url: elsewhere.url, token: 'good-discovery' });
    expect((await person.client.call('look')).code).toBe('credential_required');
    expect(JSON.stringify(elsewhere.requests)).not.toContain('good-mine');
    await until(() => ownGrants(scene.name), 0);
  });

  test("a team's connector takes no account from outside the team", async () => {
    await using server = await startTokenServer();
    const { team } = await admin.addAgent([]);
    const fields = { auth: 'token', token: 'good-discovery', own_accounts: true };
    const { name } = await admin.addConnector(server, { ...fields, scope: 'team', team });
    const outsider = await addPerson(sluice);
    const reply = await outsider.admin.request('PUT', `/api/accounts/${name}`, { token: 'good-x' });
    expect(reply.status).toBe(404);
    expect(JSON.stringify(await outsider.admin.get('/api/accounts'))).not.toContain(`"${name}"`);
  });

  test("the organization's file sets it, and an export keeps it", async () => {
    await using server = await startTokenServer();
    const tools = [declared(server.tools[0])];
    const entry = {
      id: 'filed',
      url: server.url,
      token: { secret: 'env/TOKEN' },
      ownAccounts: true,
      tools,
    };
    await applyConfig(sluice, { connectors: [entry] }, { TOKEN: 'good-discovery' });
    await admin.post('/api/connectors/filed/check');
    expect((await (await personOn(sluice, 'filed')).client.call('look')).code).toBe(
      'credential_required',
    );
    expect((await admin.get('/api/config/export')).yaml).toMatch(
      /id: filed\n(?: {4}.*\n)* {4}ownAccounts: true/,
    );
  });
});
