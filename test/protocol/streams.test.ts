import pLimit from 'p-limit';
import { Agent, request } from 'undici';
import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import { personOn } from '../accounts/accounts.ts';
import { doorUrl, ERAS, officialClient, wireClient, wireRequest } from '../support/agent.ts';
import { PASSWORD, tokenIn } from '../support/people.ts';
import { setScene, sluiceForFile, textOf } from '../support/scene.ts';
import { actionTool, readTool, textResult, UPSTREAM_KINDS } from '../support/upstream.ts';
import { follow, legacySession, openStream, startCluster } from './cluster.ts';

const sluice = await sluiceForFile();
const { admin } = sluice;
const { second, balancer, settled, stop } = await startCluster(sluice);
afterAll(stop);

const TOOLS_CHANGED = 'notifications/tools/list_changed';
const PROMPTS_CHANGED = 'notifications/prompts/list_changed';
const UPDATED = 'notifications/resources/updated';
const LOG = 'notifications/message';
const PAIRINGS = ERAS.flatMap((era) => UPSTREAM_KINDS.map((kind) => [era, kind]));

const heard = (stream, method) => stream.messages.filter((message) => message.method === method);
const sent = (upstream, method) =>
  upstream.requests.filter(({ body }) => body && JSON.parse(body).method === method);

async function sceneOf(options) {
  const scene = await setScene(sluice, {
    streams: true,
    capabilities: { tools: {}, prompts: {}, resources: { subscribe: true }, logging: {} },
    methods: Object.fromEntries(
      ['resources/subscribe', 'resources/unsubscribe', 'logging/setLevel'].map((method) => [
        method,
        () => ({}),
      ]),
    ),
    ...options,
  });
  await settled();
  return scene;
}

describe.each(ERAS)('a %s stream', (era) => {
  test("hears each change to its agent's list, and nothing else", async () => {
    await using scene = await sceneOf();
    await using other = await sceneOf();
    using mine = await openStream(second, scene.agent.key, { era });
    using theirs = await openStream(second, other.agent.key, { era });
    const changes = [
      () => scene.review('send', { state: 'disabled' }),
      () => scene.review('send', { state: 'approved' }),
      () => admin.patch(`/api/agents/${scene.agent.name}`, { policy: [`tool:${scene.name}/look`] }),
      () => admin.put(`/api/teams/${scene.agent.team}/allowance`, { resources: [] }),
    ];
    await admin.patch(scene.path, { timeout_s: 30 });
    for (const [index, change] of changes.entries()) {
      await change();
      await expect.poll(() => heard(mine, TOOLS_CHANGED)).toHaveLength(index + 1);
    }
    await admin.delete(`/api/agents/${other.agent.name}`);
    await expect.poll(() => theirs.isOpen).toBe(false);
    expect(heard(theirs, TOOLS_CHANGED)).toEqual([]);
    expect(heard(mine, TOOLS_CHANGED)).toHaveLength(changes.length);
    expect(mine.isOpen).toBe(true);
  });

  test('of the official client hears a change through the balancer', async () => {
    await using scene = await sceneOf();
    await using client = await officialClient(balancer, scene.agent.key, { era });
    let changes = 0;
    client.setNotificationHandler(TOOLS_CHANGED, () => {
      changes++;
    });
    if (era === 'modern') await client.listen({ toolsListChanged: true });
    // The legacy client opens its stream in its own time.
    let enabled = true;
    const toggle = () => admin.patch(scene.path, { enabled: (enabled = !enabled) });
    await expect.poll(() => toggle().then(() => changes), { interval: 200 }).toBeGreaterThan(0);
  });
});

describe.each(PAIRINGS)('between a %s agent and a %s server', (era, kind) => {
  test('subscribed resources and changed prompts are announced, for as long as the grant lasts', async () => {
    await using scene = await sceneOf({ kind });
    const { upstream, agent, name: bridge } = scene;
    using stream = await openStream(second, agent.key, {
      era,
      bridge,
      uris: ['test://a'],
      other: sluice,
    });
    const announce = () => {
      upstream.announce(UPDATED, { uri: 'test://b' });
      upstream.announce(TOOLS_CHANGED);
      upstream.announce(PROMPTS_CHANGED);
      upstream.announce(UPDATED, { uri: 'test://a' });
      return heard(stream, UPDATED).length;
    };
    await expect.poll(announce).toBeGreaterThan(0);
    const _meta =
      era === 'modern' ? { 'io.modelcontextprotocol/subscriptionId': 'ears' } : undefined;
    for (const { params } of heard(stream, UPDATED))
      expect(params).toEqual({ uri: 'test://a', _meta });
    expect(stream.methods()).toContain(PROMPTS_CHANGED);
    expect(stream.methods()).not.toContain(TOOLS_CHANGED);
    expect(await scene.records()).toMatchObject([
      { method: 'resources/subscribe', outcome: 'succeeded' },
    ]);

    await admin.patch(`/api/agents/${agent.name}`, { policy: [`tool:${bridge}/look`] });
    const isSubscribed = () =>
      kind === 'modern'
        ? upstream.listening.size > 0
        : sent(upstream, 'resources/unsubscribe').length === 0;
    await expect.poll(isSubscribed).toBe(false);
  });

  test('logs arrive from the level that was asked for', async () => {
    const run = (_, { notify }) => {
      for (const level of ['debug', 'info', 'error']) notify(LOG, { level, data: { level } });
      return textResult('done');
    };
    await using scene = await sceneOf({ kind, tools: [readTool('look', { run })] });
    const session = await legacySession(sluice, scene.agent.key, { bridge: scene.name });
    async function logsAt(level) {
      if (era === 'modern') {
        const _meta = { 'io.modelcontextprotocol/logLevel': level };
        return (await scene.client.send('tools/call', { name: 'look', _meta })).notifications;
      }
      if (level) await session.request(sluice, 'logging/setLevel', { level });
      using call = follow(await session.request(second, 'tools/call', { name: 'look' }));
      await expect.poll(() => call.isOpen).toBe(false);
      return heard(call, LOG);
    }
    const levelsAt = async (level) => (await logsAt(level)).map(({ params }) => params.data.level);

    expect(await levelsAt()).toEqual(era === 'modern' ? [] : ['info', 'error']);
    await expect.poll(() => levelsAt('error')).toEqual(['error']);
    await expect.poll(() => levelsAt('debug')).toEqual(['debug', 'info', 'error']);
    const told =
      kind === 'modern' ? scene.upstream.calls : sent(scene.upstream, 'logging/setLevel');
    expect(told.at(-1).body).toContain('"debug"');
  });
});

test('streams that want the same share one connection to the server, which is opened again', async () => {
  await using scene = await sceneOf();
  const { upstream } = scene;
  using streams = new DisposableStack();
  const open = async () =>
    streams.use(await openStream(sluice, scene.agent.key, { era: 'modern', bridge: scene.name }));
  const all = await Promise.all(Array.from({ length: 20 }, open));
  await expect.poll(() => upstream.listening.size).toBe(1);

  upstream.server.closeAllConnections();
  const announce = () => {
    upstream.announce(PROMPTS_CHANGED);
    return all.every((stream) => stream.methods().includes(PROMPTS_CHANGED));
  };
  await expect.poll(announce).toBe(true);
  streams.dispose();
  await expect.poll(() => upstream.listening.size).toBe(0);
});

describe("a legacy server's session", () => {
  const count = (_, { session }) => textResult(String((session.count = (session.count ?? 0) + 1)));
  const tools = [readTool('count', { run: count }), actionTool('send', { run: count })];

  test('is the same at every replica and in an approved call, also once it was lost', async () => {
    await using scene = await sceneOf({ kind: 'legacy', tools });
    const { upstream, agent, name: bridge } = scene;
    const countAt = (at) => wireClient(at, agent.key, { bridge }).call('count').then(textOf);
    const countAtOnce = async () =>
      new Set(await Promise.all([sluice, second, sluice, second].map(countAt)));
    expect(await countAtOnce()).toEqual(new Set('1234'));
    upstream.sessions.clear();
    expect(await countAtOnce()).toEqual(new Set('1234'));

    const { approvalId } = await wireClient(second, agent.key, { bridge }).call('send');
    await admin.decide(approvalId, 'approve');
    await expect.poll(async () => textOf(await scene.mcp.collect(approvalId))).toBe('5');
    const ids = upstream.calls.map(({ body, session }) => `${session.id} ${JSON.parse(body).id}`);
    expect(new Set(ids).size).toBe(9);
    const stored = await sluice.withDatabase((database) =>
      database.collection('upstream_sessions').find().toArray(),
    );
    expect(JSON.stringify(stored)).not.toContain(upstream.calls.at(-1).session.id);
  });

  test("is heard at every replica, and one's leaving takes no subscription from another", async () => {
    await using scene = await sceneOf({ kind: 'legacy' });
    const { upstream, agent, name: bridge } = scene;
    const options = { era: 'modern', bridge, uris: ['test://a'] };
    using first = await openStream(sluice, agent.key, options);
    await expect.poll(() => upstream.listening.size).toBe(1);
    using other = await openStream(second, agent.key, options);
    const announce = () => {
      upstream.announce(UPDATED, { uri: 'test://a' });
      return [first, other].every((stream) => stream.methods().includes(UPDATED));
    };
    await expect.poll(announce).toBe(true);

    first[Symbol.dispose]();
    const told = () => upstream.requests.flatMap(({ body }) => body.match(/\w*subscribe/) ?? []);
    await expect.poll(() => told().slice(-2)).toEqual(['unsubscribe', 'subscribe']);
  });
});

test("a server's stream ends with the account or the secret that it was opened with", async () => {
  await admin.post('/api/setup', {
    token: tokenIn(sluice.setupLink),
    name: 'Owner',
    email: 'owner@example.com',
    password: PASSWORD,
  });
  await using scene = await sceneOf({ connector: { auth: 'token', token: 'first-shared' } });
  const { upstream, name: bridge } = scene;
  const person = await personOn(sluice, bridge);
  using stream = await openStream(sluice, person.agent.key, { era: 'modern', bridge });
  const tokens = () =>
    [...upstream.listening].map(({ response }) => response.req.headers.authorization);
  await expect.poll(tokens).toEqual(['Bearer first-shared']);

  await admin.patch(scene.path, { token: 'second-shared' });
  await expect.poll(tokens).toEqual(['Bearer second-shared']);
  await admin.patch(scene.path, { own_accounts: true });
  await expect.poll(tokens).toEqual([]);
  stream[Symbol.dispose]();

  await person.enter('their-own-token');
  using own = await openStream(sluice, person.agent.key, { era: 'modern', bridge });
  await expect.poll(tokens).toEqual(['Bearer their-own-token']);
  await person.admin.delete(person.path);
  upstream.announce(PROMPTS_CHANGED);
  await expect.poll(tokens).toEqual([]);
  expect(own.methods()).not.toContain(PROMPTS_CHANGED);
});

test('an agent without the whole connector can subscribe to nothing', async () => {
  await using scene = await sceneOf({ kind: 'legacy' });
  const { key } = await admin.addAgent([`tool:${scene.name}/look`]);
  scene.upstream.requests.length = 0;
  using stream = await openStream(sluice, key, {
    era: 'modern',
    bridge: scene.name,
    uris: ['test://a'],
  });
  await expect
    .poll(() => stream.messages[0]?.params.notifications)
    .toEqual({ toolsListChanged: true });
  const legacy = wireClient(sluice, key, { era: 'legacy', bridge: scene.name });
  expect((await legacy.send('resources/subscribe', { uri: 'test://a' })).code).toBe('unknown_tool');
  expect(scene.upstream.requests).toEqual([]);
});

test('an agent holds 1,000 streams of either era, and one more only in place of another', async () => {
  const [agent, other] = [await admin.addAgent([]), await admin.addAgent([])];
  const dispatcher = new Agent();
  onTestFinished(() => dispatcher.destroy());
  const open = async (options) => {
    const reply = await request(doorUrl(sluice), { ...options, dispatcher });
    reply.body.on('error', () => {});
    return reply;
  };
  const listen = ({ key }) =>
    open({
      method: 'POST',
      ...wireRequest(key, 'modern', 1, 'subscriptions/listen', { notifications: {} }),
    });
  const statusOf = async (opening) => (await opening).statusCode;
  const [early, late] = [
    await legacySession(sluice, agent.key),
    await legacySession(sluice, agent.key),
  ];
  const get = ({ headers }) => statusOf(open({ headers }));
  await get(early);
  const replies = await pLimit(50).map(Array(1_005).fill(agent), listen);
  const { 200: held, 429: refused } = Object.groupBy(replies, ({ statusCode }) => statusCode);
  expect([held.length, refused.length]).toEqual([999, 6]);

  expect([await get(late), await get(early), await statusOf(listen(other))]).toEqual([
    429, 200, 200,
  ]);
  held[0].body.destroy();
  await expect.poll(() => get(late)).toBe(200);
}, 180_000);

describe('a legacy session', () => {
  test("is its agent's alone, and ends at every replica", async () => {
    await using scene = await sceneOf();
    using stream = await openStream(second, scene.agent.key, { era: 'legacy', other: sluice });
    const { session } = stream;
    const token = session.headers['mcp-session-id'];
    const pingAs = async (key, id) =>
      (
        await wireClient(sluice, key, { era: 'legacy' }).send(
          'ping',
          {},
          { headers: { 'mcp-session-id': id } },
        )
      ).status;
    expect(await pingAs(scene.agent.key, token)).toBe(200);
    expect(await pingAs(scene.agent.key, token.slice(0, -4))).toBe(404);
    expect(await pingAs((await admin.addAgent([])).key, token)).toBe(404);

    const bridge = wireClient(sluice, scene.agent.key, { era: 'legacy', bridge: scene.name });
    expect((await bridge.send('ping', {}, { headers: session.headers })).status).toBe(404);

    await session.http(sluice, 'DELETE');
    await expect.poll(() => stream.isOpen).toBe(false);
    expect((await session.request(second, 'ping')).status).toBe(404);
  });

  test("keeps its subscriptions, and its server's session, through a restart, which ends streams in good order", async () => {
    await using scene = await sceneOf();
    const options = { bridge: scene.name, uris: ['test://a', 'test://b'] };
    using before = await openStream(second, scene.agent.key, { era: 'legacy', ...options });
    using modern = await openStream(second, scene.agent.key, { era: 'modern' });
    await before.session.request(sluice, 'resources/unsubscribe', { uri: 'test://a' });
    await using kept = await sceneOf({ kind: 'legacy' });
    const callKept = () => wireClient(second, kept.agent.key, { bridge: kept.name }).call('look');
    await callKept();
    expect(await second.kill('SIGTERM')).toBe(0);
    await expect.poll(() => modern.messages.at(-1)).toMatchObject({ id: 'ears', result: {} });

    await second.start();
    using after = follow(await before.session.http(second, 'GET'));
    await expect
      .poll(() => [...scene.upstream.listening].map(({ filter }) => filter.resourceSubscriptions))
      .toEqual([['test://b']]);
    expect(after.isOpen).toBe(true);
    await callKept();
    expect(kept.upstream.calls[1].session).toBe(kept.upstream.calls[0].session);
  });
});
