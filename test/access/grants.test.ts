import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { uniqueName } from '../support/admin.ts';
import { doorUrl, wireClient } from '../support/agent.ts';
import { setScene, sluiceForFile, textOf, waived } from '../support/scene.ts';
import { readTool, startUpstream } from '../support/upstream.ts';

const sluice = await sluiceForFile();
const { admin } = sluice;

const toolsOf = (agent) => wireClient(sluice, agent.key).toolNames();

test('an agent lists and calls exactly what both its allowance and its policy grant', async () => {
  await using upstream = await startUpstream({ tools: [readTool('x'), readTool('xy')] });
  for (const name of ['a', 'ab']) await admin.addConnector(upstream, { name });
  const tools = ['a/x', 'a/xy', 'ab/x', 'ab/xy'];
  const resources = ['connector:a', 'connector:ab', ...tools.map((tool) => `tool:${tool}`)];
  const covers = (list, tool) =>
    ['*', `tool:${tool}`, `connector:${tool.split('/')[0]}`].some((id) => list.includes(id));
  const publicName = (tool) => tool.replace('/', '__');
  const agent = await admin.addAgent([]);
  const client = wireClient(sluice, agent.key);

  await fc.assert(
    fc.asyncProperty(
      fc.subarray(resources),
      fc.subarray(['*', ...resources]),
      async (allowance, policy) => {
        await admin.put(`/api/teams/${agent.team}/allowance`, { resources: allowance });
        await admin.patch(`/api/agents/${agent.name}`, { policy });
        const granted = tools.filter((tool) => covers(allowance, tool) && covers(policy, tool));
        const replies = await Promise.all(tools.map((tool) => client.call(publicName(tool))));

        expect(await client.toolNames()).toEqual(granted.map(publicName));
        expect(replies.map((reply) => reply.code)).toEqual(
          tools.map((tool) => (granted.includes(tool) ? undefined : 'unknown_tool')),
        );
      },
    ),
    { numRuns: 25, examples: [[resources, []]] },
  );
});

test("a team's connector joins its allowance, and serves no other team", async () => {
  await using upstream = await startUpstream();
  const member = await admin.addAgent([]);
  const { name } = await admin.addConnector(upstream, { scope: 'team', team: member.team });
  expect(await toolsOf(member)).toEqual([`${name}__echo`]);
  expect(await toolsOf(await admin.addAgent([`connector:${name}`]))).toEqual([]);
});

test("a personal connector needs no allowance, and serves only its owner's agents", async () => {
  await using upstream = await startUpstream();
  const { name } = await admin.addConnector(upstream, { scope: 'personal' });
  expect(await toolsOf(await admin.addAgent([], { owner: 'me' }))).toEqual([`${name}__echo`]);
  expect(await toolsOf(await admin.addAgent([], { owner: 'me', policy: [] }))).toEqual([]);
  expect(await toolsOf(await admin.addAgent([`connector:${name}`]))).toEqual([]);
});

test('teammates share a kept list only if they are granted alike, and until a change', async () => {
  await using scene = await setScene(sluice, { connector: { tools: [waived('send')] } });
  const { name: own } = await admin.addConnector(scene.upstream, {
    scope: 'personal',
    tools: ['look'],
  });
  const listOf = async (fields) => {
    const names = await toolsOf(await admin.addAgent([], { team: scene.agent.team, ...fields }));
    // Other tests leave personal connectors of the same owner.
    return names.filter((name) => [scene.name, own, 'sluice'].includes(name.split('__')[0]));
  };
  const send = `${scene.name}__send`;
  expect(await listOf()).toEqual([send]);
  expect(await listOf({ owner: 'me' })).toEqual([send, `${own}__look`].toSorted());
  expect(await listOf({ policy: [] })).toEqual([]);
  expect(await listOf({ tool_search: true })).toContain('sluice__search_tools');
  const careful = { authority: { sends_outside: 'approve' } };
  expect(await listOf(careful)).toEqual([send, 'sluice__wait_for_approval']);

  await scene.review('send', { state: 'disabled' });
  expect(await listOf()).toEqual([]);
});

test('prompts and resources need the whole connector, and a closed bridge looks absent', async () => {
  await using scene = await setScene(sluice, {
    instructions: 'For members only.',
    capabilities: { tools: {}, prompts: {} },
    methods: { 'prompts/list': () => ({ prompts: [] }) },
  });
  const partial = await admin.addAgent([`tool:${scene.name}/look`]);
  const stranger = await admin.addAgent([]);
  const ask = (agent, bridge, method) => wireClient(sluice, agent.key, { bridge }).send(method);

  expect((await ask(scene.agent, scene.name, 'prompts/list')).result.prompts).toEqual([]);
  expect((await ask(partial, scene.name, 'prompts/list')).code).toBe('unknown_tool');
  for (const method of ['server/discover', 'tools/list', 'prompts/list'])
    expect(await ask(stranger, scene.name, method)).toEqual(await ask(stranger, 'absent', method));
});

test('authority tightens an action type, and never waives an approval', async () => {
  await using scene = await setScene(sluice, { connector: { tools: ['look', waived('send')] } });
  const sendWith = async (level) => {
    await admin.patch(`/api/agents/${scene.agent.name}`, { authority: { sends_outside: level } });
    return (await scene.client.call('send')).code;
  };
  expect(await sendWith('allow')).toBeUndefined();
  expect(await sendWith('approve')).toBe('approval_pending');
  expect(await sendWith('deny')).toBe('authority_denied');
  expect(textOf(await scene.client.call('look'))).toBe('{}');
  await scene.review('send', { approval: 'required' });
  expect(await sendWith('allow')).toBe('approval_pending');
});

test('a key is shown once, and stops the moment it is replaced or revoked', async () => {
  const agent = await admin.addAgent([]);
  const path = `/api/agents/${agent.name}`;
  const statusWith = async (key) => (await wireClient(sluice, key).send('tools/list')).status;
  expect(JSON.stringify(await admin.get(path))).not.toContain(agent.key);

  const { key } = await admin.post(`${path}/key`);
  expect([await statusWith(agent.key), await statusWith(key)]).toEqual([401, 200]);
  await admin.delete(path);
  expect(await statusWith(key)).toBe(401);

  for (const door of ['/mcp', '/internal/mcp-proxy/any', '/v1/models']) {
    const reply = await fetch(sluice.url + door, { headers: { authorization: `Bearer ${key}` } });
    expect((await reply.json()).error.message).toContain('ask whoever manages the agent');
  }
});

test.each([undefined, 'absent'])("only an agent's key opens the door %s", async (bridge) => {
  for (const authorization of [
    '',
    'Bearer',
    'Bearer x',
    `Bearer ${sluice.env.SLUICE_ADMIN_TOKEN}`,
  ]) {
    const { status, headers } = await fetch(doorUrl(sluice, bridge), {
      method: 'POST',
      headers: { authorization },
    });
    expect([status, headers.get('www-authenticate')]).toEqual([
      401,
      expect.stringMatching(/^Bearer/),
    ]);
  }
});

test('a team cannot be deleted under its agents, nor an agent made without its team', async () => {
  const { name, team } = await admin.addAgent([]);
  await expect(admin.delete(`/api/teams/${team}`)).rejects.toThrow(/409.*in use by agent/);
  await admin.delete(`/api/agents/${name}`);
  await admin.delete(`/api/teams/${team}`);
  await expect(
    admin.post('/api/agents', { name: uniqueName('orphan'), team, policy: [] }),
  ).rejects.toThrow(/400.*no team/);
});
