import { expect, test } from 'vitest';
import { ERAS, officialClient, wireClient } from '../support/agent.ts';
import { saveFile } from '../support/config.ts';
import { setScene, sluiceForFile, textOf } from '../support/scene.ts';
import { actionTool, readTool } from '../support/upstream.ts';

const rules = [{ id: 'no-all', action: 'block', match: { regex: 'everything' } }];
const sluice = await sluiceForFile({ env: { SLUICE_CONFIG: saveFile({ rules }) } });
const { admin } = sluice;
const [SEARCH, CALL] = ['sluice__search_tools', 'sluice__call_tool'];

const inputSchema = {
  type: 'object',
  properties: { id: { type: 'integer', 'x-mcp-header': 'Id' } },
};
const shop = () =>
  setScene(sluice, {
    agent: { tool_search: true },
    tools: [
      readTool('getIssue', { description: 'Returns one issue.', inputSchema }),
      readTool('list_invoices', { description: 'Lists the invoices of a customer.' }),
      actionTool('create_refund', { description: 'Refunds a payment.' }),
      actionTool('delete_issue', { description: 'Deletes an issue.' }),
    ],
  });

async function found(client, query, limit) {
  const { tools } = JSON.parse(textOf(await client.call(SEARCH, { query, limit })));
  return tools.map(({ name }) => name.split('__')[1]);
}

test.each(ERAS)('a %s client searches, and calls what it found', async (era) => {
  await using scene = await shop();
  await using client = await officialClient(sluice, scene.agent.key, { era });
  const { tools } = await client.listTools();
  expect(tools.map(({ name }) => name)).toEqual([SEARCH, CALL, 'sluice__wait_for_approval']);
  expect(tools[0].description).toContain(scene.name);

  const search = await client.callTool({
    name: SEARCH,
    arguments: { query: 'show me the ticket' },
  });
  const [best] = search.structuredContent.tools;
  expect(best).toMatchObject({ name: `${scene.name}__getIssue`, inputSchema });
  const result = await client.callTool({
    name: CALL,
    arguments: { name: best.name, arguments: { id: 7 } },
  });
  expect(result.content[0].text).toBe('{"id":7}');
  expect(scene.upstream.calls[0].headers['mcp-param-id']).toBe('7');
  expect((await scene.records()).map(({ resource }) => resource)).toEqual([
    'tool:sluice/search_tools',
    `tool:${scene.name}/getIssue`,
  ]);
  expect(await scene.client.toolNames()).toContain('getIssue');
});

test('a call through search is governed as the real tool', async () => {
  await using scene = await shop();
  const call = (tool, args) =>
    scene.mcp.call(CALL, { name: `${scene.name}__${tool}`, arguments: args });
  expect((await call('getIssue', { id: 'seven' })).code).toBe('invalid_arguments');
  expect((await call('list_invoices', { of: 'everything' })).code).toBe('rule_blocked');

  const { approvalId } = await call('create_refund', { id: JSON.rawJSON('9007199254740993') });
  expect(scene.upstream.calls).toEqual([]);
  await admin.decide(approvalId, 'approve');
  await expect
    .poll(async () => textOf(await scene.mcp.collect(approvalId)))
    .toBe('{"id":9007199254740993}');
  expect(await scene.approval(approvalId)).toMatchObject({
    resource: `tool:${scene.name}/create_refund`,
  });
});

test('search finds only what the agent may call now, as it was approved', async () => {
  await using scene = await shop();
  expect(await found(scene.mcp, 'give the money back', 1)).toEqual(['create_refund']);
  expect(await found(scene.mcp, `${scene.name}__delete_issue`, 1)).toEqual(['delete_issue']);

  const { key } = await admin.addAgent([`tool:${scene.name}/getIssue`], { tool_search: true });
  const narrow = wireClient(sluice, key);
  expect(await found(narrow, 'delete issue refund')).toEqual(['getIssue']);
  const call = (tool) => narrow.call(CALL, { name: `${scene.name}__${tool}` });
  expect((await call('delete_issue')).error).toEqual((await call('nothing')).error);

  scene.upstream.tools[1].description = 'Lists giraffes.';
  await scene.check();
  expect(await found(scene.mcp, 'giraffes customer')).toEqual([]);
  await scene.review('list_invoices', { state: 'approved' });
  expect(await found(scene.mcp, 'giraffe')).toEqual(['list_invoices']);
  expect(await found(scene.mcp, 'customer')).toEqual([]);
});

test('bad arguments get an answer that a model can act on, and the tools need the setting', async () => {
  await using scene = await shop();
  const faults = [
    [SEARCH, {}],
    [SEARCH, { query: 'x'.repeat(1_001) }],
    [SEARCH, { query: 'issue', limit: 0 }],
    [CALL, { arguments: {} }],
    [CALL, { name: `${scene.name}__getIssue`, arguments: '{}' }],
  ];
  for (const [tool, args] of faults)
    expect((await scene.mcp.call(tool, args)).code).toBe('invalid_arguments');
  expect((await scene.mcp.call(CALL, { name: CALL })).code).toBe('unknown_tool');

  await admin.patch(`/api/agents/${scene.agent.name}`, { tool_search: false });
  expect((await scene.mcp.call(SEARCH, { query: 'issue' })).code).toBe('unknown_tool');
  expect(await scene.mcp.toolNames()).toHaveLength(5);
});
