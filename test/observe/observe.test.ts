import { afterAll, describe, expect, test } from 'vitest';
import { addPerson } from '../support/people.ts';
import { setScene, sluiceForFile } from '../support/scene.ts';
import { actionTool, readTool, textResult } from '../support/upstream.ts';
import { startCollector } from './collector.ts';
import { recordAt } from './records.ts';

const METRICS_TOKEN = 'a-token-for-metrics-that-is-long-enough';
const SLOWLY = { timeout: 60_000 };

const collector = await startCollector();
afterAll(() => collector[Symbol.dispose]());
const sluice = await sluiceForFile({
  env: {
    SLUICE_METRICS_TOKEN: METRICS_TOKEN,
    SLUICE_TEMPORAL_UI_URL: 'https://temporal.example.com/',
    OTEL_EXPORTER_OTLP_ENDPOINT: collector.url,
    OTEL_EXPORTER_OTLP_HEADERS: 'x-tenant=acme',
    OTEL_BSP_SCHEDULE_DELAY: '50',
    OTEL_SERVICE_NAME: 'gateway',
  },
});
const { admin } = sluice;

const fetchWith = (token, path) =>
  fetch(sluice.url + path, { headers: { authorization: `Bearer ${token}` } });
const download = (path) => fetchWith(sluice.env.SLUICE_ADMIN_TOKEN, path);
const scrape = async () => (await fetchWith(METRICS_TOKEN, '/metrics')).text();

describe('the overview', () => {
  test('tells a failing server from refusals, and agrees with the list', async () => {
    await using scene = await setScene(sluice);
    const { client, name, agent } = scene;
    await client.call('look');
    await client.call('absent');
    await admin.decide((await client.call('send')).approvalId, 'deny');
    scene.upstream.intercept = (_, response) => (response.writeHead(503).end(), true);
    await client.call('look');

    const overview = await admin.get(`/api/overview?agent=${agent.name}&hours=1`);
    expect(overview.total).toMatchObject({ calls: 4, errors: 1, refusals: 2 });
    expect(overview.total.approval_wait_ms.p50).toBeGreaterThan(0);
    expect(overview.groups).toMatchObject([{ name, calls: 4, errors: 1 }]);
    expect(overview.causes[0]).toMatchObject({ source: name, error_code: 'upstream_unavailable' });
    for (const { source, outcome, error_code, calls } of overview.causes) {
      const query = new URLSearchParams({ connector: source, outcome, error_code });
      expect((await admin.get(`/api/requests?${query}`)).total).toBe(calls);
    }
  });

  test('is rolled up by the worker, and shows a viewer only their reach', async () => {
    const { team } = await admin.addAgent([]);
    const lead = await addPerson(sluice, { role: 'team_admin', team });
    const member = await addPerson(sluice, { team });
    const call = (fields) =>
      recordAt(Date.now() - 2 * 86_400_000, { resource: 'tool:old/x', durationMs: 100, ...fields });
    await sluice.withDatabase(async (database) => {
      await database
        .collection('requests')
        .insertMany([
          call({ agent: 'teams', team, costMicros: 5 }),
          call({ agent: 'own', team, owner: member.id }),
          call({ agent: 'foreign', team: 'foreign', outcome: 'failed', errorCode: 'tool_error' }),
        ]);
      const days = () => database.collection('rollups').countDocuments({ span: 86_400_000 });
      await expect.poll(days, SLOWLY).toBeGreaterThan(0);
    });

    const seenBy = async (viewer) => {
      const { groups, causes } = await viewer.get('/api/overview?connector=old&by=agent&hours=720');
      return [groups.map(({ name }) => name).toSorted(), causes.length];
    };
    expect(await seenBy(admin)).toEqual([['foreign', 'own', 'teams'], 1]);
    expect(await seenBy(lead.admin)).toEqual([['own', 'teams'], 0]);
    expect(await seenBy(member.admin)).toEqual([['own'], 0]);
    const exported = await fetch(`${sluice.url}/api/requests.jsonl`, {
      headers: { cookie: member.cookie },
    });
    expect(await exported.json()).toMatchObject({ agent: 'own' });
  });

  test.each([
    ['hours=100000', 'at most 400 days'],
    ['since=2026-02-01T00:00:00Z&until=2026-01-01T00:00:00Z', 'start before it ends'],
  ])('refuses %s', async (query, words) => {
    const { status, text } = await admin.request('GET', `/api/overview?${query}`);
    expect([status < 500, text]).toEqual([true, expect.stringContaining(words)]);
  });
});

describe('an export', () => {
  test('holds every record of the filter, as the list shows it', async () => {
    const old = { agent: 'many', team: 'many', resource: 'tool:many/x' };
    const records = Array.from({ length: 1_200 }, () => recordAt(Date.now(), old));
    await sluice.withDatabase((database) => database.collection('requests').insertMany(records));
    const lines = (await (await download('/api/requests.jsonl?team=many')).text()).split('\n');
    expect(lines).toHaveLength(1_201);
    expect(JSON.parse(lines[0])).toEqual((await admin.get('/api/requests?team=many')).items[0]);
  });

  test('as CSV starts no cell with a formula, however a spreadsheet splits it', async () => {
    const reasons = ['=1+1', '+1', '-1', '@SUM(A1)', 'a;=1+1', 'a\n=1', 'a\t"=1', 'é "b", c'];
    const records = reasons.map((reason) =>
      recordAt(Date.now(), { agent: 'sheet', team: 'sheet', resource: '', reason }),
    );
    await sluice.withDatabase((database) => database.collection('requests').insertMany(records));
    const reply = await download('/api/requests.csv?agent=sheet');
    const text = Buffer.from(await reply.arrayBuffer()).toString();
    expect(reply.headers.get('content-disposition')).toMatch(/^attachment.*\.csv"?$/);
    expect(text).toMatch(/^\uFEFF"id","at",.*"tokens_input"/);
    expect(text.split(/[,;\t\r\n]/).filter((cell) => /^"*[=+\-@]/.test(cell))).toEqual([]);
    expect(text).toContain(`"'=1+1"`);
    expect(text).toContain('"é ""b"", c"');
  });
});

describe('metrics', () => {
  test('need their own token', async () => {
    expect((await fetch(`${sluice.url}/metrics`)).status).toBe(401);
    expect((await download('/metrics')).status).toBe(401);
    expect((await fetchWith(METRICS_TOKEN, '/api/requests')).status).toBe(401);
  });

  test('count calls under labels that a caller cannot add to', async () => {
    await using scene = await setScene(sluice);
    await scene.client.call('look');
    await scene.mcp.call('invented__tool');
    const page = await scrape();
    expect(page).toContain(
      `sluice_calls_total{door="bridge",connector="${scene.name}",outcome="succeeded",code=""} 1`,
    );
    expect(page).toContain(`sluice_call_duration_seconds_count{connector="${scene.name}"} 1`);
    expect(page).toContain('connector="(unknown)",outcome="rejected",code="unknown_tool"} 1');
    expect(page).not.toContain('invented');
  });

  test('show when records cannot be written', async () => {
    await using scene = await setScene(sluice);
    const validate = (validator) =>
      sluice.withDatabase((database) => database.command({ collMod: 'requests', validator }));
    await validate({ agent: { $ne: scene.agent.name } });
    try {
      await scene.client.call('look');
      expect(await scrape()).toContain('\nsluice_records_writable 0\n');
    } finally {
      await validate({});
      await expect.poll(scrape, SLOWLY).toContain('\nsluice_records_writable 1\n');
    }
  });
});

describe('OpenTelemetry', () => {
  const CALLER = 'b7ad6b7169203331';
  const parentIn = (traceId) => `00-${traceId}-${CALLER}-01`;
  const spansOf = (traceId) => collector.spans.filter((span) => span.traceId === traceId);
  const logsOf = ({ agent }) =>
    collector.logs.map(({ fields }) => fields).filter((log) => log['sluice.agent'] === agent.name);

  test.each([
    ['a header', 'legacy', 'a'],
    ['_meta', 'modern', 'b'],
  ])("carries the context in %s to a %s server's header and _meta", async (place, era, digit) => {
    await using scene = await setScene(sluice, { era, kind: era });
    const traceId = digit.repeat(32);
    const isMeta = place === '_meta';
    await scene.client.send(
      'tools/call',
      { name: 'look', _meta: isMeta ? { traceparent: parentIn(traceId), kept: 1 } : { kept: 1 } },
      { headers: { traceparent: parentIn(isMeta ? 'f'.repeat(32) : traceId) } },
    );
    await expect.poll(() => spansOf(traceId), SLOWLY).toHaveLength(1);
    const [span] = spansOf(traceId);
    expect(span).toMatchObject({
      parentSpanId: CALLER,
      name: `tools/call tool:${scene.name}/look`,
    });
    const traceparent = `00-${traceId}-${span.spanId}-01`;
    expect(scene.upstream.calls).toMatchObject([
      { headers: { traceparent }, params: { _meta: { traceparent, kept: 1 } } },
    ]);
  });

  test('follows a call through its approval, and sends no argument, result or secret', async () => {
    await using scene = await setScene(sluice, {
      tools: [actionTool('send', { run: () => textResult('planted-result') })],
      connector: { auth: 'token', token: 'planted-secret' },
    });
    const traceId = 'c'.repeat(32);
    const headers = { traceparent: parentIn(traceId) };
    const { approvalId } = await scene.client.call('send', { to: 'planted-argument' }, { headers });
    await admin.decide(approvalId, 'approve');

    await expect.poll(() => spansOf(traceId), SLOWLY).toHaveLength(2);
    const [asked, dispatched] = spansOf(traceId);
    expect(dispatched.parentSpanId).toBe(asked.spanId);
    await expect.poll(() => logsOf(scene).at(-1)?.['sluice.outcome'], SLOWLY).toBe('succeeded');
    expect(collector.headers['x-tenant']).toBe('acme');
    expect(collector.bodies.at(-1)).toContain('"stringValue":"gateway"');
    const emitted = collector.bodies.join() + sluice.output + (await scrape());
    expect(emitted).not.toMatch(new RegExp(`planted|${scene.agent.key}`));
  });

  test('answers calls while the collector hangs, and sends their records after', async () => {
    await using scene = await setScene(sluice, { tools: [readTool('look')] });
    collector.state = 'hung';
    await scene.client.call('look');
    await expect.poll(() => collector.turnedAway.join(), SLOWLY).toContain('resourceLogs');
    expect((await scene.client.call('look')).result).toBeDefined();
    collector.state = 'refusing';
    collector.hangUp();
    await expect.poll(() => sluice.output, SLOWLY).toContain('Records are not reaching');
    collector.state = 'up';

    const ids = (await scene.records()).map(({ id }) => id);
    await expect.poll(() => logsOf(scene).map((log) => log['sluice.id']), SLOWLY).toEqual(ids);
  });
});

test('an approval and a connector have a page in the Temporal UI', async () => {
  const pageOf = async (path) => (await admin.get(`/api/workflow-pages/${path}`)).url;
  const workflows = `https://temporal.example.com/namespaces/${sluice.env.TEMPORAL_NAMESPACE}/workflows`;
  expect(await pageOf('approval/abc')).toBe(`${workflows}/approval-abc`);
  const query = new URL(await pageOf('connector/crm')).searchParams.get('query');
  const { Client, Connection } = await import('@temporalio/client');
  const connection = await Connection.connect({ address: sluice.env.TEMPORAL_ADDRESS });
  try {
    const { workflow } = new Client({ connection, namespace: sluice.env.TEMPORAL_NAMESPACE });
    await workflow.start('absent', { workflowId: 'check-crm', taskQueue: 'nobody' });
    await expect.poll(async () => (await workflow.count(query)).count, SLOWLY).toBe(1);
  } finally {
    await connection.close();
  }
});

test('every line of the log is JSON', () => {
  const lines = sluice.output.split('\n').filter((line) => line.includes('"level"'));
  expect(lines.length).toBeGreaterThan(0);
  for (const line of lines)
    expect(Object.keys(JSON.parse(line))).toEqual(expect.arrayContaining(['time', 'host', 'msg']));
});

test('a worker has its own metrics, and goes on with the stream of one that died', async () => {
  await using worker = await sluice.replica({ role: 'worker' });
  const metrics = (headers) => fetch(`${worker.url}/metrics`, { headers });
  expect((await metrics()).status).toBe(401);
  const scraped = await metrics({ authorization: `Bearer ${METRICS_TOKEN}` });
  expect(await scraped.text()).toContain('sluice_records_writable 1');

  await sluice.kill();
  const orphans = [0, 1, 2].map(() =>
    recordAt(Date.now(), { agent: 'orphan', team: 't', resource: '' }),
  );
  await sluice.withDatabase(async (database) => {
    await database.collection('requests').insertMany(orphans);
    await database.collection('record_streams').updateOne({}, { $set: { heldUntil: new Date(0) } });
    const sent = () => collector.logs.filter(({ fields }) => fields['sluice.agent'] === 'orphan');
    await expect.poll(sent, SLOWLY).toHaveLength(orphans.length);
  });
});
