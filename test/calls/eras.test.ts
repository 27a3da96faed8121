import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { ERAS, officialClient } from '../support/agent.ts';
import { startEverything } from '../support/everything.ts';
import { startSluice } from '../support/sluice.ts';
import { actionTool, readTool, startUpstream, UPSTREAM_KINDS } from '../support/upstream.ts';

let sluice;
beforeAll(async () => {
  sluice = await startSluice();
});
afterAll(() => sluice.stop());

describe.each(ERAS)('the official client in the %s era', (era) => {
  test.each(UPSTREAM_KINDS)(
    'lists, calls and waits for approval through a %s server',
    async (kind) => {
      await using upstream = await startUpstream({
        kind,
        tools: [readTool('look'), actionTool('send')],
      });
      const { name } = await sluice.admin.addConnector(upstream);
      const agent = await sluice.admin.addAgent([`connector:${name}`], { approval_wait_s: 30 });
      await using client = await officialClient(sluice, agent.key, { era });
      await using bridged = await officialClient(sluice, agent.key, { era, bridge: name });
      expect(client.getNegotiatedProtocolVersion()).toBe(
        era === 'modern' ? '2026-07-28' : '2025-11-25',
      );

      const names = async (from) => (await from.listTools()).tools.map((tool) => tool.name);
      expect(await names(client)).toEqual([
        `${name}__look`,
        `${name}__send`,
        'sluice__wait_for_approval',
      ]);
      expect(await names(bridged)).toEqual(['look', 'send', 'sluice__wait_for_approval']);
      expect(
        (await client.callTool({ name: `${name}__look`, arguments: { a: 1 } })).content[0].text,
      ).toBe('{"a":1}');
      expect((await bridged.callTool({ name: 'look', arguments: { a: 2 } })).content[0].text).toBe(
        '{"a":2}',
      );

      const held = client.callTool({ name: `${name}__send`, arguments: { a: 3 } });
      const pending = async () =>
        (await sluice.admin.get(`/api/approvals?status=pending&agent=${agent.name}`)).items;
      await expect.poll(pending).toMatchObject([{ arguments: { a: 3 }, agent_waiting: true }]);
      expect(upstream.calls).toHaveLength(2);
      await sluice.admin.decide((await pending())[0].id, 'approve');
      expect((await held).content[0].text).toBe('{"a":3}');

      const { items } = await sluice.admin.get(`/api/requests?agent=${agent.name}`);
      expect(items.map(({ outcome, door }) => `${door} ${outcome}`)).toEqual([
        'mcp succeeded',
        'bridge succeeded',
        'mcp succeeded',
      ]);
    },
  );

  test.each(['streamableHttp', 'sse'])(
    'reaches the reference server over %s',
    async (transport) => {
      await using everything = await startEverything(transport);
      const connector = await sluice.admin.addConnector(everything);
      expect(connector.negotiated_transport).toBe(transport === 'sse' ? 'sse' : 'http');
      const agent = await sluice.admin.addAgent([`connector:${connector.name}`]);
      await using client = await officialClient(sluice, agent.key, { era, bridge: connector.name });

      expect(
        (await client.callTool({ name: 'get-sum', arguments: { a: 2, b: 3 } })).content[0].text,
      ).toContain('5');
      expect((await client.getPrompt({ name: 'simple-prompt' })).messages).toHaveLength(1);
      const { resources } = await client.listResources();
      expect((await client.readResource({ uri: resources[0].uri })).contents[0].uri).toBe(
        resources[0].uri,
      );
    },
  );
});
