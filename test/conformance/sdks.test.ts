// Both TypeScript SDKs, with short time-outs. test/clients runs them with their own.
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { describe, expect, test } from 'vitest';
import { doorUrl, officialClient } from '../support/agent.ts';
import { setScene, sluiceForFile } from '../support/scene.ts';

const sluice = await sluiceForFile();

async function firstSdk(key) {
  const client = new Client({ name: 'test', version: '1.0.0' });
  const requestInit = { headers: { authorization: `Bearer ${key}` } };
  await client.connect(
    new StreamableHTTPClientTransport(new URL(doorUrl(sluice)), { requestInit }),
  );
  return {
    listTools: () => client.listTools(),
    callTool: (call, options) => client.callTool(call, undefined, options),
    [Symbol.asyncDispose]: () => client.close(),
  };
}

describe.each([
  ['SDK 1', firstSdk],
  ['SDK 2 in the legacy era', (key) => officialClient(sluice, key, { era: 'legacy' })],
  ['SDK 2 in the modern era', (key) => officialClient(sluice, key)],
])('%s', (_, connect) => {
  test('lists, calls, gives up on an approval, and gets its result by calling again', async () => {
    await using scene = await setScene(sluice, { agent: { approval_wait_s: 45 } });
    await using client = await connect(scene.agent.key);
    const [look, send] = (await client.listTools()).tools.map(({ name }) => ({
      name,
      arguments: { to: name },
    }));
    const answerTo = async (call, options) =>
      (await client.callTool(call, options)).content[0].text;
    expect(await answerTo(look)).toBe(JSON.stringify(look.arguments));

    await expect(answerTo(send, { timeout: 300 })).rejects.toThrow(/timed out/);
    await expect.poll(scene.approvals).toMatchObject([{ status: 'pending' }]);
    const again = answerTo(send);
    await sluice.admin.decide((await scene.approvals())[0].id, 'approve');

    expect(await again).toBe(JSON.stringify(send.arguments));
    expect(scene.upstream.calls.map(({ name }) => name)).toEqual(['look', 'send']);
  });
});
