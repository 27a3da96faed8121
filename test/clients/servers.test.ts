import { rmSync } from 'node:fs';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { afterAll, expect, test } from 'vitest';
import { useGateway } from '../sandbox/support/gateway.ts';
import { ERAS, officialClient, wireClient } from '../support/agent.ts';
import { waived } from '../support/scene.ts';
import { hasNamespaces } from './support/home.ts';
import { VERSIONS } from './support/packages.ts';
import { REAL_SERVERS, SCRATCH } from './support/servers.ts';

const SLOW = { timeout: 600_000 };

const gateway = useGateway('bubblewrap', { ownRegistry: false });
afterAll(() => {
  for (const path of [SCRATCH, `${SCRATCH}.jsonl`]) rmSync(path, { recursive: true, force: true });
});

async function connectDirectly({ command, stdio }, url) {
  const client = new Client(
    { name: 'test', version: '1.0.0' },
    url && { versionNegotiation: { mode: 'auto' } },
  );
  const env = Object.fromEntries(stdio?.env?.map(({ name, value }) => [name, value]) ?? []);
  const transport = url
    ? new StreamableHTTPClientTransport(new URL(url))
    : new StdioClientTransport({ command, args: stdio.args, env, stderr: 'ignore' });
  await client.connect(transport, SLOW);
  return Object.assign(client, { [Symbol.asyncDispose]: () => client.close() });
}

/** Leaves out what belongs to the hop, and not to the answer: cache hints and the server's name. */
async function answerTo(client, [method, params]) {
  const progress = [];
  const options = { ...SLOW, onprogress: (update) => progress.push(update) };
  const answer = await client[method](params, options);
  const { ttlMs: _ttl, cacheScope: _scope, _meta, ...result } = answer;
  const { 'io.modelcontextprotocol/serverInfo': _name, ...meta } = _meta ?? {};
  return { result, meta, progress };
}

test.for(REAL_SERVERS)(
  '$name over $over answers through Sluice as it does directly',
  SLOW,
  async (server, { skip }) => {
    const { name, over, stdio, requests } = server;
    skip(!!stdio && !hasNamespaces, 'bubblewrap does not run here');
    await using served = await server.serve?.();
    await using direct = await connectDirectly(server, served?.url);
    const { tools } = await direct.listTools();

    const { sluice } = gateway;
    const connector = await sluice.admin.addConnector(served ?? {}, {
      stdio,
      timeout_s: 300,
      tools: tools.map((tool) => waived(tool.name)),
    });
    const { key } = await sluice.admin.addAgent([`connector:${connector.name}`]);
    for (const era of ERAS) {
      await using bridged = await officialClient(sluice, key, { era, bridge: connector.name });
      // On the wire, since a modern client drops the fields of a definition that its era lacks.
      const wire = wireClient(sluice, key, { era, bridge: connector.name });
      const listed = (await wire.send('tools/list')).result.tools;
      expect(listed).toHaveLength(tools.length);
      expect(listed).toEqual(expect.arrayContaining(tools));
      expect(bridged.getInstructions()).toBe(direct.getInstructions());
      for (const request of requests)
        expect(await answerTo(bridged, request)).toEqual(await answerTo(direct, request));
    }
    process.stdout.write(
      `Server passed: ${name} ${VERSIONS[name]} over ${over}, ${tools.length} tools, ${requests.length} requests\n`,
    );
  },
);
