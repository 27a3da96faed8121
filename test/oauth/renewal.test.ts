import { mkdtempDisposable, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Client, Connection } from '@temporalio/client';
import { afterAll, describe, expect, test, vi } from 'vitest';
import { wireClient } from '../support/agent.ts';
import { addPerson } from '../support/people.ts';
import { freePort } from '../support/ports.ts';
import { sluiceForFile } from '../support/scene.ts';
import { allDocuments, searchable } from '../support/traces.ts';
import { readTool, startUpstream, textResult, UPSTREAM_KINDS } from '../support/upstream.ts';
import { callBack, connectVendor, consent, sendJson, startVendor } from './vendor.ts';

const sluice = await sluiceForFile();
const { admin } = sluice;
const withoutTemporal = await sluice.replica({
  role: 'api',
  env: { TEMPORAL_ADDRESS: `127.0.0.1:${await freePort()}` },
});
const connection = await Connection.connect({ address: sluice.env.TEMPORAL_ADDRESS });
const temporal = new Client({ connection, namespace: sluice.env.TEMPORAL_NAMESPACE });
afterAll(() => Promise.all([withoutTemporal.stop(), connection.close()]));

/** `expect.poll` loses its test among concurrent ones. */
const until = (read, expected) =>
  vi.waitFor(async () => expect(await read()).toBe(expected), { timeout: 30_000 });
const isTokenRequest = (request) => request.url.endsWith('/token');
const tokenRequests = (vendor) => vendor.paths.filter((path) => path.endsWith('/token')).length;
const grantsOf = (connector) =>
  sluice.withDatabase((db) => db.collection('oauth_grants').find({ connector }).toArray());

async function workflowOf(name) {
  const [{ _id }] = await grantsOf(name);
  return temporal.workflow.getHandle(`oauth-renewal-${name}-${_id}`);
}

async function untilExpired(connected) {
  const expiry = Date.parse((await connected.detail()).authorization.expires_at);
  await until(() => Date.now() > expiry, true);
}

/** @returns Sluice's code for each call that failed */
async function hundredCalls(connected) {
  const processes = [sluice, withoutTemporal];
  const calls = Array.from({ length: 100 }, (_, index) =>
    connected.call('look', processes[index % 2]),
  );
  return (await Promise.all(calls)).filter(({ result }) => !result).map(({ code }) => code);
}

async function onBothProcesses(connected) {
  for (const on of [sluice, withoutTemporal])
    await until(async () => (await connected.call('look', on)).error, undefined);
}

/** Swaps in a token that lives two seconds, once the slow set-up is over. */
async function shortenToken(vendor, connected, on = sluice) {
  await onBothProcesses(connected);
  vendor.lives.push(2);
  await vendor.dropAccessToken();
  expect((await connected.call('look', on)).result).toBeDefined();
}

describe.concurrent('100 calls on two processes cause one refresh and no failure', () => {
  test('across an expiry, while the workflow is renewing', async () => {
    await using vendor = await startVendor();
    const connected = await connectVendor(sluice, vendor);
    const mayAnswer = Promise.withResolvers();
    vendor.intercept = (request) =>
      isTokenRequest(request) && vendor.refreshes > 0 && mayAnswer.promise;
    await shortenToken(vendor, connected);
    await until(() => tokenRequests(vendor), 3);
    await untilExpired(connected);

    const failures = hundredCalls(connected);
    await connected.detail();
    mayAnswer.resolve(false);
    expect([await failures, tokenRequests(vendor)]).toEqual([[], 3]);
  });

  test('after an expiry, with no workflow', async () => {
    await using vendor = await startVendor();
    const connected = await connectVendor(withoutTemporal, vendor);
    await shortenToken(vendor, connected, withoutTemporal);
    await untilExpired(connected);
    expect([await hundredCalls(connected), vendor.refreshes]).toEqual([[], 2]);
  });

  test('when the server drops the token early', async () => {
    await using vendor = await startVendor();
    const connected = await connectVendor(sluice, vendor);
    await onBothProcesses(connected);
    await vendor.dropAccessToken();
    expect([await hundredCalls(connected), vendor.refreshes]).toEqual([[], 1]);
    expect(vendor.upstream.calls).toHaveLength(102);
  });
});

describe.concurrent('renewal', () => {
  test('runs with no call, and no token shows anywhere', async () => {
    await using vendor = await startVendor({ lives: [2, 2] });
    const connected = await connectVendor(sluice, vendor);
    await until(() => vendor.issued.length, 3);
    await until(async () => (await grantsOf(connected.name))[0].renewals, 2);
    const leaked = await connected.call('leak');
    expect(leaked.result.content[0].text).toBe(Array(6).fill('[secret]').join(' '));

    const history = await (await workflowOf(connected.name)).fetchHistory();
    const everywhere = [
      searchable(history),
      JSON.stringify(await connected.detail()),
      searchable(await allDocuments(sluice)),
      sluice.output,
    ].join();
    expect(everywhere).toContain('lookAgainInMs');
    expect(vendor.tokens().filter((token) => everywhere.includes(token))).toEqual([]);
  });

  test('a slow call does not show a token that was issued while it ran', async () => {
    const mayAnswer = Promise.withResolvers();
    const run = () => mayAnswer.promise.then(() => textResult(vendor.tokens().join(' ')));
    await using vendor = await startVendor({
      tools: [readTool('look'), readTool('slow', { run })],
    });
    const connected = await connectVendor(sluice, vendor);
    const slow = connected.call('slow');
    await until(() => vendor.upstream.calls.length, 1);
    await vendor.dropAccessToken();
    await connected.call();
    mayAnswer.resolve();
    expect((await slow).result.content[0].text).toBe(Array(4).fill('[secret]').join(' '));
  });

  test.each(UPSTREAM_KINDS)('sends an action that met a 401 once more (%s)', async (kind) => {
    await using vendor = await startVendor({ kind });
    const connected = await connectVendor(sluice, vendor);
    await admin.patch(`${connected.path}/tools/send`, { approval: 'none' });
    // First in the handshake, then in an open session.
    for (const count of [1, 2]) {
      await vendor.dropAccessToken();
      expect((await connected.call('send')).result).toBeDefined();
      expect([vendor.refreshes, vendor.upstream.calls.length]).toEqual([count, count]);
    }
  });

  test.each([
    [503, { error: 'invalid_grant' }],
    [429, {}],
    [403, 'Forbidden'],
    [200, '<html>'],
    [400, { error: 'temporarily_unavailable' }],
  ])('keeps the grant through HTTP %i with %j, and tries again', async (status, body) => {
    await using vendor = await startVendor();
    const connected = await connectVendor(sluice, vendor);
    vendor.intercept = (request, reply) => isTokenRequest(request) && sendJson(reply, status, body);
    await vendor.dropAccessToken();
    expect((await connected.call()).code).toBe('upstream_unavailable');
    expect((await connected.detail()).authorization.state).toBe('retrying');

    vendor.intercept = undefined;
    await until(async () => (await connected.detail()).authorization.state, 'active');
    expect((await connected.call()).result).toBeDefined();
  });

  test('waits as long as Retry-After says, unless an admin asks', async () => {
    await using vendor = await startVendor();
    const connected = await connectVendor(sluice, vendor);
    await onBothProcesses(connected);
    vendor.intercept = (_, response) => sendJson(response, 429, {}, { 'retry-after': '600' });
    await vendor.dropAccessToken();
    expect(new Set(await hundredCalls(connected))).toEqual(new Set(['upstream_unavailable']));
    expect(tokenRequests(vendor)).toBe(2);

    vendor.intercept = undefined;
    expect((await admin.post(`${connected.path}/check`)).authorization.state).toBe('active');
  });

  test('expires on invalid_grant at once, until someone authorizes again', async () => {
    await using vendor = await startVendor();
    const connected = await connectVendor(sluice, vendor);
    await vendor.dropRefreshToken();
    await vendor.dropAccessToken();
    for (let count = 0; count < 2; count++)
      expect((await connected.call()).code).toBe('upstream_unauthorized');
    expect(await connected.detail()).toMatchObject({
      error: { code: 'unauthorized' },
      authorization: { state: 'expired', error: expect.stringContaining('invalid_grant') },
    });
    expect(vendor.refreshes).toBe(1);

    await connected.authorizeAgain();
    expect(await connected.detail()).toMatchObject({ status: 'connected', error: null });
    await onBothProcesses(connected);
  });

  test('is not repeated for a server that refuses every token', async () => {
    await using vendor = await startVendor();
    const connected = await connectVendor(sluice, vendor);
    vendor.interceptCall = (response) => response.writeHead(401).end();
    for (let count = 0; count < 3; count++)
      expect((await connected.call()).code).toBe('upstream_unauthorized');
    expect([vendor.refreshes, (await connected.detail()).status]).toEqual([1, 'unauthorized']);
  });

  test('a token that cannot be renewed serves until it runs out', async () => {
    await using vendor = await startVendor({ answer: { refresh_token: null, scope: null } });
    const connected = await connectVendor(sluice, vendor);
    expect((await connected.call()).result).toBeDefined();
    vendor.lives.push(1);
    await connected.authorizeAgain();
    await until(async () => (await connected.detail()).authorization.state, 'expired');
  });

  test('a 401 on a static token shows at once, and a good check clears it', async () => {
    await using upstream = await startUpstream();
    const { name } = await admin.addConnector(upstream, { auth: 'token', token: 'a-token' });
    const agent = wireClient(sluice, (await admin.addAgent([`connector:${name}`])).key);
    const statusAfter = async (status) => {
      upstream.intercept = (_, response) => response.writeHead(status).end();
      await agent.call(`${name}__echo`);
      return (await admin.get(`/api/connectors/${name}`)).status;
    };
    expect([await statusAfter(403), await statusAfter(401)]).toEqual(['connected', 'unauthorized']);
    upstream.intercept = undefined;
    expect((await admin.post(`/api/connectors/${name}/check`)).status).toBe('connected');
  });
});

describe.concurrent('a grant is revoked and removed, and its workflow ends', () => {
  const remove = async ({ path, agent }) => {
    await admin.delete(`/api/agents/${agent.name}`);
    await admin.delete(path);
  };

  test.each([
    ['on delete', remove],
    ['on a new address', ({ path }, { url }) => admin.patch(path, { url })],
    ['on another kind of auth', ({ path }) => admin.patch(path, { auth: 'none' })],
    [
      'when a file takes the connector over',
      async ({ name }, { url }) => {
        await using folder = await mkdtempDisposable(join(tmpdir(), 'sluice-oauth-'));
        const file = join(folder.path, 'organization.yaml');
        await writeFile(file, `connectors: [{ id: ${name}, url: "${url}", oauth: {} }]`);
        expect(await sluice.command(['config:apply', file])).toMatchObject({ code: 0 });
      },
    ],
    [
      'on delete, after an outage',
      async (connected, _, vendor) => {
        vendor.intercept = (_request, response) => response.writeHead(503).end();
        await remove(connected);
        vendor.intercept = undefined;
      },
    ],
  ])('%s', async (_, change) => {
    await using vendor = await startVendor();
    await using elsewhere = await startUpstream();
    const connected = await connectVendor(sluice, vendor);
    const workflow = await workflowOf(connected.name);
    expect(await vendor.knownTokens()).toHaveLength(2);
    await change(connected, elsewhere, vendor);

    expect(await workflow.result()).toBe('none');
    expect(await vendor.knownTokens()).toEqual([]);
    expect(await grantsOf(connected.name)).toEqual([]);
    expect(elsewhere.requests.filter(({ headers }) => headers.authorization)).toEqual([]);
  });
});

describe('an authorization', () => {
  const remove = ({ id }) => admin.delete(`/api/people/${id}`);
  const demote = ({ id }) => admin.patch(`/api/people/${id}`, { role: 'member', permissions: [] });
  const isInInbox = async ({ name }) =>
    (await admin.get('/api/inbox')).items.some(
      ({ kind, connector }) => kind === 'auth_expired' && connector === name,
    );
  async function givenByAdmin(vendor) {
    const connected = await connectVendor(sluice, vendor);
    const giver = await addPerson(sluice, { role: 'admin' });
    const { authorize_url: url } = await giver.admin.post(`${connected.path}/authorize`);
    await callBack(sluice, await consent(url), { cookie: giver.cookie });
    return { connected, giver };
  }
  async function suspend({ connected, giver }) {
    await demote(giver);
    expect((await connected.call()).code).toBe('upstream_unauthorized');
    await expect.poll(async () => (await grantsOf(connected.name))[0].suspendedAt).toBeDefined();
    expect(await isInInbox(connected)).toBe(true);
  }

  test.each([
    ['removed', ({ giver }) => remove(giver)],
    ['demoted and then removed', (given) => suspend(given).then(() => remove(given.giver))],
    [
      'demoted for a day',
      async (given) => {
        await suspend(given);
        const aDayAgo = { $inc: { suspendedAt: -86_400_000 } };
        await sluice.withDatabase((database) =>
          database
            .collection('oauth_grants')
            .updateOne({ connector: given.connected.name }, aDayAgo),
        );
        await (await workflowOf(given.connected.name)).signal('lookAgain');
      },
    ],
  ])('is revoked when its giver is %s, and the inbox asks for another', async (_, end) => {
    await using vendor = await startVendor();
    const { connected, giver } = await givenByAdmin(vendor);
    await remove(await addPerson(sluice, { role: 'admin' }));
    const permissions = ['organization.settings.manage'];
    await admin.patch(`/api/people/${giver.id}`, { role: 'member', permissions });
    expect((await connected.call()).result).toBeDefined();

    await end({ connected, giver });
    expect((await connected.call()).code).toBe('upstream_unauthorized');
    await expect.poll(() => grantsOf(connected.name)).toEqual([]);
    expect(await vendor.knownTokens()).not.toContain(vendor.issued.at(-1).refresh_token);
    expect(await isInInbox(connected)).toBe(true);
    await connected.authorizeAgain();
    expect((await connected.call()).result).toBeDefined();
  });

  test('serves again when a demotion is undone, each time', async () => {
    await using vendor = await startVendor();
    const { connected, giver } = await givenByAdmin(vendor);
    for (let time = 0; time < 2; time++) {
      await suspend({ connected, giver });
      await admin.patch(`/api/people/${giver.id}`, { role: 'admin' });
      expect((await connected.call()).result).toBeDefined();
      await expect.poll(() => isInInbox(connected)).toBe(false);
      await expect
        .poll(async () => (await grantsOf(connected.name))[0].suspendedAt)
        .toBeUndefined();
    }
  });
});

test('a process that is told to stop first stores a renewal that nobody waits for', async () => {
  await using vendor = await startVendor();
  const connected = await connectVendor(sluice, vendor);
  await using leaving = await sluice.replica({ role: 'api' });
  await vendor.dropAccessToken();
  const mayAnswer = Promise.withResolvers();
  vendor.intercept = (request) => isTokenRequest(request) && mayAnswer.promise;

  const hangUp = new AbortController();
  fetch(`${leaving.url}${connected.path}/check`, {
    method: 'POST',
    headers: { authorization: `Bearer ${sluice.env.SLUICE_ADMIN_TOKEN}` },
    signal: hangUp.signal,
  }).catch(() => {});
  await until(() => tokenRequests(vendor), 2);
  hangUp.abort();
  const exited = leaving.kill('SIGTERM');
  await until(
    () =>
      fetch(`${leaving.url}/readyz`).then(
        ({ ok }) => ok,
        () => false,
      ),
    false,
  );
  mayAnswer.resolve(false);
  await exited;
  expect(await grantsOf(connected.name)).toMatchObject([{ renewals: 1, failures: 0 }]);
});
