import { expect, test } from 'vitest';
import { setScene, sluiceForFile, statesOf, textOf } from '../support/scene.ts';
import { actionTool, readTool } from '../support/upstream.ts';

const sluice = await sluiceForFile();
const { admin } = sluice;

test('reads start as data, the rest as actions, and destructive tools unticked', async () => {
  const hinted = (name, annotations) => actionTool(name, { annotations });
  await using scene = await setScene(sluice, {
    tools: [
      readTool('a'),
      actionTool('b'),
      hinted('c', { destructiveHint: true }),
      hinted('d', { destructiveHint: true, readOnlyHint: true }),
    ],
  });
  const action = { classification: 'action', approval: 'required' };
  expect((await admin.get(scene.path)).tools).toMatchObject([
    { state: 'matched', classification: 'data', action_type: 'read', approval: 'none' },
    { state: 'matched', ...action, action_type: 'sends_outside' },
    { state: 'undeclared', ...action, action_type: 'deletes' },
    { state: 'undeclared', ...action, action_type: 'deletes' },
  ]);
});

test('classification and action type follow each other, and decide who waits', async () => {
  await using scene = await setScene(sluice, { tools: [readTool('look')] });
  const steps = [
    [{ action_type: 'financial' }, 'action', 'financial', 'approval_pending'],
    [{ classification: 'decision' }, 'decision', 'read', undefined],
    [{ classification: 'action' }, 'action', 'sends_outside', 'approval_pending'],
    [{ approval: 'none' }, 'action', 'sends_outside', undefined],
  ];
  for (const [review, classification, actionType, code] of steps) {
    const { tools } = await scene.review('look', review);
    expect(tools).toMatchObject([{ classification, action_type: actionType }]);
    expect((await scene.client.call('look')).code).toBe(code);
  }
  await expect(
    scene.review('look', { classification: 'data', action_type: 'deletes' }),
  ).rejects.toThrow(/400.*does not go with/);
});

test('only a waiver given to an action lets an action run unattended', async () => {
  const changes = [
    [{ classification: 'action' }, 'approval_pending'],
    [{ action_type: 'deletes' }, 'approval_pending'],
    [{ state: 'approved', classification: 'action' }, 'approval_pending'],
    [{ classification: 'action', approval: 'none' }, undefined],
  ];
  await using scene = await setScene(sluice, { tools: [readTool('look')] });
  for (const classification of ['data', 'decision']) {
    for (const [review, code] of changes) {
      await scene.review('look', { classification, approval: 'none' });
      await scene.review('look', review);
      expect((await scene.client.call('look')).code).toBe(code);
    }
  }
  await scene.review('look', { action_type: 'publishes' });
  expect((await scene.client.call('look')).code).toBeUndefined();
});

test('a tool that stops saying it only reads is an action once approved again', async () => {
  await using scene = await setScene(sluice, { tools: [readTool('look'), actionTool('kept')] });
  await scene.review('kept', { classification: 'data' });
  scene.upstream.tools = [actionTool('look'), actionTool('kept', { description: 'Reworded.' })];
  await scene.check();
  await scene.review('kept', { state: 'approved' });

  expect((await scene.review('look', { state: 'approved' })).tools).toMatchObject([
    { name: 'kept', classification: 'data' },
    { name: 'look', classification: 'action' },
  ]);
  expect((await scene.client.call('look')).code).toBe('approval_pending');
});

test('a tool that drifts or goes missing works again when it comes back', async () => {
  const look = readTool('look');
  await using scene = await setScene(sluice, { tools: [look] });
  for (const [tools, state] of [
    [[{ ...look, description: 'Other.' }], 'drift'],
    [[look], 'matched'],
    [[], 'missing'],
    [[look], 'matched'],
  ]) {
    scene.upstream.tools = tools;
    expect(statesOf(await scene.check())).toEqual({ look: state });
  }
  expect(textOf(await scene.client.call('look'))).toBe('{}');
});

test('reordered tools and keys, and hints spelled out, are no drift', async () => {
  const inputSchema = { type: 'object', required: ['a', 'b'] };
  await using scene = await setScene(sluice, {
    tools: [readTool('look', { inputSchema }), actionTool('send')],
  });
  scene.upstream.tools = [
    actionTool('send', { annotations: { readOnlyHint: false, openWorldHint: true } }),
    readTool('look', { inputSchema: { required: ['b', 'a'], type: 'object' } }),
  ];
  expect(statesOf(await scene.check())).toEqual({ look: 'matched', send: 'matched' });
});

test('awkward names get distinct, stable public names that lead to the right tool', async () => {
  const names = ['a.b', 'a:b', 'a__b', 'a/b', 'a b', 'a%2Fb', '工具', '__proto__', 'x'.repeat(100)];
  await using scene = await setScene(sluice, { tools: names.map((name) => readTool(name)) });
  const { tools } = await admin.get(scene.path);
  scene.upstream.tools = ['a_b', ...names].toReversed().map((name) => readTool(name));
  expect((await scene.check()).tools).toEqual(expect.arrayContaining(tools));

  expect(await scene.mcp.toolNames()).toHaveLength(names.length);
  for (const { name, public_name: publicName } of tools) {
    expect(publicName).toMatch(/^[A-Za-z0-9_-]{1,64}$/);
    await scene.mcp.call(publicName);
    expect(scene.upstream.calls.at(-1).name).toBe(name);
    expect(statesOf(await scene.review(name, { state: 'disabled' }))[name]).toBe('disabled');
  }
});

test('arguments that miss the approved schema are explained, and not sent', async () => {
  const inputSchema = {
    type: 'object',
    properties: { size: { type: 'integer', default: 1 } },
    additionalProperties: false,
  };
  await using scene = await setScene(sluice, { tools: [actionTool('send', { inputSchema })] });
  for (const [args, cause] of [
    [{ size: '3' }, 'arguments.size must be integer'],
    [{ colour: 1 }, 'colour'],
    [[], 'must be an object'],
  ]) {
    const reply = await scene.client.call('send', args);
    expect([reply.code, textOf(reply)]).toEqual([
      'invalid_arguments',
      expect.stringContaining(cause),
    ]);
  }
  expect(await scene.approvals()).toEqual([]);
});

test('a schema that cannot be compiled keeps its tool, and no $ref is fetched', async () => {
  await using scene = await setScene(sluice, { tools: [] });
  const schemas = [{ $ref: `${scene.upstream.url}/schema` }, { type: 'decimal' }, { enum: 7 }];
  scene.upstream.tools = schemas.map((a, index) =>
    readTool(`tool-${index}`, { inputSchema: { type: 'object', properties: { a } } }),
  );
  await scene.check();
  for (const { name } of scene.upstream.tools) {
    await scene.review(name, { state: 'approved' });
    expect(textOf(await scene.client.call(name, { a: 1 }))).toBe('{"a":1}');
  }
  expect(scene.upstream.requests.filter(({ url }) => url !== '/mcp')).toEqual([]);
});
