import { describe, expect, test } from 'vitest';
import { helpFor } from '../../core/calls/help.ts';
import { uniqueName } from '../support/admin.ts';
import { wireClient } from '../support/agent.ts';
import { saveFile } from '../support/config.ts';
import { addPerson } from '../support/people.ts';
import { setScene, sluiceForFile, textOf } from '../support/scene.ts';
import { readTool } from '../support/upstream.ts';

const SLUICE_CONFIG = saveFile({
  rules: [
    { id: 'no-export', action: 'block', match: { regex: 'export all' } },
    { id: 'no-codes', action: 'redact', applies: 'results', match: { regex: 'code-\\d{4}' } },
  ],
});
const sluice = await sluiceForFile({ env: { SLUICE_CONFIG } });
const { admin } = sluice;

/** A scene with the admin of its agent's team, and ways for a person to try its tools. */
async function staffedScene(options) {
  const scene = await setScene(sluice, options);
  const { name: agent, team } = scene.agent;
  const ask = (person, tool, args, as = agent) =>
    person.admin.request('POST', `/api/agents/${as}/tries`, {
      connector: scene.name,
      tool,
      arguments: args,
    });
  return Object.assign(scene, {
    team,
    lead: await addPerson(sluice, { role: 'team_admin', team }),
    ask,
    attempt: async (...asked) => (await ask(...asked)).body,
    follow: (person, id) => person.admin.request('GET', `/api/agents/${agent}/tries/${id}`),
  });
}

describe('a try', () => {
  test('goes through the rules, keeps its digits, and leaves its person in record and trail', async () => {
    await using scene = await staffedScene();
    const { lead, attempt } = scene;
    const id = JSON.rawJSON('9007199254740993');
    const tried = await attempt(lead, 'look', { id, note: 'code-1234' });
    expect(scene.upstream.calls[0].body).toContain('"id":9007199254740993');
    expect(tried).toMatchObject({ outcome: 'succeeded', error: null, approval_id: null });
    expect(textOf(tried)).toMatch(/^\{"id":9007199254740993,"note":"(?!code-1234)/);

    expect((await attempt(lead, 'look', { note: 'export all' })).error_code).toBe('rule_blocked');
    expect((await attempt(lead, 'look', [])).error_code).toBe('invalid_arguments');
    await admin.patch(`/api/agents/${scene.agent.name}`, { policy: [] });
    expect((await attempt(lead, 'look')).error).toEqual((await scene.client.call('look')).error);
    expect(scene.upstream.calls).toHaveLength(1);

    const records = await scene.records();
    expect(records[0]).toMatchObject({
      id: tried.request_id,
      door: 'console',
      tried_by: lead.id,
      tried_by_name: lead.name,
    });
    expect(records.at(-1)).toMatchObject({ door: 'bridge', tried_by: null });
    const { items } = await admin.get(`/api/trail?person=${lead.id}&kind=tries`);
    expect(items).toHaveLength(4);
    const entry = await admin.request('GET', `/api/trail/${items.at(-1).id}`);
    expect(entry.text).toContain(tried.request_id);
    expect(entry.text).not.toContain('9007199254740993');
  });

  test('is for those who manage the agent, and as a personal agent for its owner alone', async () => {
    await using scene = await staffedScene();
    const { lead, team } = scene;
    const member = await addPerson(sluice, { team });
    const fields = { name: uniqueName('own'), team, owner: 'me', policy: ['*'] };
    const own = await member.admin.post('/api/agents', fields);
    const statusOf = async (person, as) => (await scene.ask(person, 'look', {}, as)).status;

    expect(await statusOf(member)).toBe(404);
    expect(await statusOf(lead, own.name)).toBe(403);
    expect(await statusOf(sluice, own.name)).toBe(403);
    expect(scene.upstream.calls).toEqual([]);
    expect(await statusOf(member, own.name)).toBe(200);
  });

  test('of an action answers at once, needs someone else, and tells only its person the result', async () => {
    await using scene = await staffedScene({ agent: { approval_wait_s: 600 } });
    const { lead, follow } = scene;
    const other = await addPerson(sluice, { role: 'team_admin', team: scene.team });
    const { approval_id: id, request_id, outcome } = await scene.attempt(lead, 'send', { n: 1 });
    expect(outcome).toBe('pending');
    expect(await scene.approval(id)).toMatchObject({ tried_by_name: lead.name, request_id });

    const approve = { decision: 'approve' };
    const own = await lead.admin.request('POST', `/api/approvals/${id}/decision`, approve);
    expect([own.status, own.body.code]).toEqual([403, 'own_try']);
    expect(scene.upstream.calls).toEqual([]);

    await other.admin.decide(id, 'approve');
    await expect.poll(async () => textOf((await follow(lead, id)).body)).toBe('{"n":1}');
    expect((await follow(other, id)).status).toBe(404);
    expect(await scene.records()).toMatchObject([{ outcome: 'succeeded', tried_by: lead.id }]);
  });

  test("neither joins nor collects the agent's own calls", async () => {
    await using scene = await staffedScene();
    const { lead, attempt, client } = scene;
    const before = await attempt(lead, 'send');
    const { approvalId } = await client.call('send');
    const after = await attempt(lead, 'send');
    expect(new Set([before.approval_id, approvalId, after.approval_id]).size).toBe(3);

    const collecting = { approval_id: approvalId };
    expect((await scene.ask(lead, 'sluice__wait_for_approval', collecting)).status).toBe(400);
    expect((await scene.follow(lead, approvalId)).status).toBe(404);
    expect((await client.collect(before.approval_id)).code).toBe('invalid_arguments');
  });
});

describe('a refusal', () => {
  const helpIn = ({ error, result }) => error?.data.help ?? result._meta['sluice/help'];
  const wordsOf = (reply) => reply.error?.message ?? textOf(reply);

  test('says what to do, and links to its records', async () => {
    const agent = { authority: { read: 'deny' } };
    await using scene = await setScene(sluice, { agent });
    const { client } = scene;
    const pending = await client.call('send');
    await admin.decide(pending.approvalId, 'deny');
    const advised = [
      await client.call('absent'),
      await client.call('look'),
      await client.collect(pending.approvalId),
    ];
    const asItIs = [
      pending,
      await client.call('send', []),
      await client.call('send', { note: 'export all' }),
    ];

    for (const reply of [...advised, ...asItIs]) {
      const { advice, url } = helpIn(reply);
      expect(advice).toBe(helpFor(reply.code).advice);
      expect(wordsOf(reply).endsWith(advice)).toBe(advised.includes(reply));
      expect(url).toBe(`${sluice.url}/requests?agent=${scene.agent.name}&error_code=${reply.code}`);
    }
    expect(asItIs.at(-1).error.message).toBe('Tool invocation blocked by policy');
  });

  test("is not made of a server's error that looks like one", async () => {
    const error = { code: -32603, message: 'No', data: { code: 'rate_limited' } };
    const tools = [readTool('look', { run: () => Promise.reject(error) })];
    await using scene = await setScene(sluice, { tools });
    expect((await scene.client.call('look')).error).toEqual(error);
  });

  test('names the same people for a forbidden tool as for an unknown one, the nearest first', async () => {
    await using scene = await staffedScene();
    const { lead, team } = scene;
    const member = await addPerson(sluice, { team });
    const everywhere = await addPerson(sluice, { role: 'admin' });
    const fields = { name: uniqueName('own'), team, owner: 'me', policy: [] };
    const { key } = await member.admin.post('/api/agents', fields);
    for (const tool of ['look', 'absent'])
      await wireClient(sluice, key).call(`${scene.name}__${tool}`);

    const { items } = await member.admin.get('/api/requests');
    const [first, second] = await Promise.all(
      items.map(({ id }) => member.admin.get(`/api/requests/${id}/help`)),
    );
    expect(first).toEqual(second);
    expect(first.people.map(({ email }) => email)).toEqual([lead.email, everywhere.email]);
    expect(first.viewer_can_help).toBe(false);
  });
});
