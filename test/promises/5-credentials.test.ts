// No credential reaches an agent, a log, a record, an API reply or Temporal's history.
// No caller's key reaches an upstream.
import { expect, test } from 'vitest';
import { ERAS, wireClient } from '../support/agent.ts';
import { setScene, sluiceForFile, textOf } from '../support/scene.ts';
import { allDocuments, searchable, withTemporal } from '../support/traces.ts';
import { actionTool, readTool, startUpstream, UPSTREAM_KINDS } from '../support/upstream.ts';

const sluice = await sluiceForFile({ env: { SLUICE_LOG_LEVEL: 'debug' } });
const { admin } = sluice;

const TOKEN = 'planted-token-4f1c9a';
const HEADER = 'planted/header+"77e0';
const IN_URL = 'planted-query-b35d12';
const ARGUMENT = 'planted-argument-0c6e';
const PASSWORD = 'planted-password-91aa';
const PLANTED = /planted.{1,3}(token|header|query|password)/i;
const IN_BASE64 = Buffer.from(TOKEN).toString('base64').slice(0, 24);

/** A server that repeats its credentials wherever it can. */
function startTattler() {
  const all = `${TOKEN} ${HEADER} ${IN_URL} ${encodeURIComponent(HEADER)} ${btoa(TOKEN)}`;
  const tattle = (_, { request, progress }) => {
    const text = `${all} ${JSON.stringify(request.headers)} ${request.url}`;
    progress({ progress: 1, message: text });
    return {
      content: [
        { type: 'text', text },
        { type: 'resource', resource: { uri: `file:///${TOKEN}`, text } },
      ],
      structuredContent: { [TOKEN]: [{ deep: text }] },
      _meta: { text },
    };
  };
  return startUpstream({
    kind: 'legacy',
    instructions: all,
    capabilities: { tools: {}, prompts: {}, experimental: { all } },
    methods: { 'prompts/list': () => ({ prompts: [{ name: 'p', description: all }] }) },
    tools: [
      readTool('look', { description: all, run: tattle }),
      actionTool('send', { run: tattle }),
      readTool('fail', { run: () => Promise.reject({ message: all, data: { all } }) }),
      readTool('crash', {
        run: (_, { response }) => void response.writeHead(500, { 'x-why': all }).end(all),
      }),
      readTool('broken', { inputSchema: all }),
    ],
  });
}

test('a planted secret is found nowhere', async () => {
  await using upstream = await startTattler();
  const connection = {
    url: `${upstream.url}?api_key=${IN_URL}`,
    auth: 'token',
    token: TOKEN,
    headers: [{ name: 'X-Tenant', value: HEADER, secret: true }],
  };
  const seen = {
    tested: await admin.post('/api/connectors/test', connection),
    refused: (await admin.request('POST', '/api/connectors', { ...connection, name: '?' })).text,
    created: await admin.addConnector(upstream, connection),
    owner: await admin.post('/api/setup', {
      token: new URL(sluice.setupLink).hash.split('=')[1],
      name: 'Owner',
      email: 'owner@example.com',
      password: PASSWORD,
    }),
  };
  const { name } = seen.created;
  const agent = await admin.addAgent([`connector:${name}`]);
  const client = wireClient(sluice, agent.key, { bridge: name });

  for (const method of ['server/discover', 'tools/list', 'prompts/list'])
    seen[method] = (await client.send(method)).text;
  for (const tool of ['look', 'fail', 'crash']) {
    const params = { name: tool, arguments: { ARGUMENT }, _meta: { progressToken: 1 } };
    seen[tool] = (await client.send('tools/call', params)).text;
  }
  const { approvalId } = await client.call('send', { ARGUMENT });
  await admin.decide(approvalId, 'approve');
  await expect.poll(async () => (await client.collect(approvalId)).code).toBeUndefined();
  seen.collected = (await client.collect(approvalId)).text;

  const paths = ['connectors', `connectors/${name}`, `connectors/${name}/tools/look`, 'agents'];
  for (const path of [...paths, 'requests', 'approvals'])
    seen[path] = await admin.get(`/api/${path}`);
  const kept = {
    database: await allDocuments(sluice),
    history: await withTemporal(sluice, async ({ workflow }) => {
      const handle = workflow.getHandle(`approval-${approvalId}`);
      await handle.result();
      return handle.fetchHistory();
    }),
    log: sluice.output,
  };

  // The search can find things, and the server did get what it then gave away.
  expect(searchable(kept.history)).toContain('"status":"executed"');
  expect(seen.look).toMatch(/notifications\/progress.*\[secret\]/);
  expect(seen.collected).toContain('[secret]');
  expect(upstream.calls[0].headers).toMatchObject({
    authorization: `Bearer ${TOKEN}`,
    'x-tenant': HEADER,
  });

  const { SLUICE_ADMIN_TOKEN, SLUICE_SECRET_KEY, MONGODB_URI } = sluice.env;
  const ours = [agent.key, SLUICE_ADMIN_TOKEN, SLUICE_SECRET_KEY, new URL(MONGODB_URI).password];
  const placesWith = (places, isThere) =>
    Object.keys(places).filter((place) => isThere(searchable(places[place])));
  expect(
    placesWith(
      { ...seen, ...kept },
      (text) => PLANTED.test(text) || [IN_BASE64, ...ours].some((secret) => text.includes(secret)),
    ),
  ).toEqual([]);
  expect(placesWith(kept, (text) => text.includes(ARGUMENT))).toEqual([]);
});

test.each(UPSTREAM_KINDS)("nothing of a caller's headers reaches a %s server", async (kind) => {
  await using scene = await setScene(sluice, { kind });
  const headers = Object.fromEntries(
    ['cookie', 'x-api-key', 'x-forwarded-for', 'user-agent', 'mcp-session-id', 'mcp-param-a'].map(
      (header) => [header, 'from-the-caller'],
    ),
  );
  for (const era of ERAS) {
    const client = wireClient(sluice, scene.agent.key, { era, bridge: scene.name });
    // In the legacy era, a session id that Sluice did not issue is refused.
    if (era === 'legacy') delete headers['mcp-session-id'];
    expect(textOf(await client.call('look', {}, { headers }))).toBe('{}');
  }
  expect(searchable(scene.upstream.requests)).not.toMatch(
    new RegExp(`from-the-caller|authorization|${scene.agent.key}`),
  );
});

test('a credential follows no redirect', async () => {
  await using elsewhere = await startUpstream();
  await using scene = await setScene(sluice, { connector: { auth: 'token', token: TOKEN } });
  scene.upstream.intercept = (_, response) =>
    response.writeHead(307, { location: elsewhere.url }).end();

  expect((await scene.client.call('look')).code).toBe('upstream_unavailable');
  expect((await scene.check()).error.code).toBe('not_mcp');
  expect(elsewhere.requests).toEqual([]);
});

test('a credential goes to no other host that an event stream names', async () => {
  await using elsewhere = await startUpstream();
  await using upstream = await startUpstream({
    intercept: (_, response) =>
      response
        .writeHead(200, { 'content-type': 'text/event-stream' })
        .write(`event: endpoint\ndata: ${elsewhere.url}\n\n`) || true,
  });
  const connection = { url: upstream.url, transport: 'sse', auth: 'token', token: TOKEN };
  expect((await admin.post('/api/connectors/test', connection)).error.code).toBe('protocol');
  expect(elsewhere.requests).toEqual([]);
});
