// Real packages, from the registries that this machine's npm and uv are set to, in governed calls.
import { expect, test } from 'vitest';
import { textOf } from '../support/scene.ts';
import { useGateway } from './support/gateway.ts';
import { describeUnless, MISSING } from './support/sandboxes.ts';

const EVERYTHING = '@modelcontextprotocol/server-everything@2026.8.31';
const MEMORY = '@modelcontextprotocol/server-memory@2026.8.31';
const TIME = 'mcp-server-time@2026.10.19';
const SLOW = { timeout: 400_000 };
const PATIENT = { timeout_s: 200 };

for (const choice of ['bubblewrap', 'docker']) {
  describeUnless(MISSING.docker, `real packages on ${choice}`, () => {
    const gateway = useGateway(choice, { ownRegistry: false });

    test('server-everything answers, and its secret is masked', SLOW, async () => {
      const env = [{ name: 'API_KEY', value: 'hunter2-hunter2' }];
      const { client, sandbox, agent } = await gateway.add(
        'everything',
        { package: EVERYTHING, env },
        PATIENT,
      );
      expect(textOf(await client.call('echo', { message: 'hi' }))).toBe('Echo: hi');
      expect(JSON.parse(textOf(await client.call('get-env'))).API_KEY).toBe('[secret]');
      expect((await client.call('echo', { message: 7 })).code).toBe('invalid_arguments');
      expect((await sandbox()).refusals).toEqual([]);
      expect((await gateway.sluice.admin.get(`/api/requests?agent=${agent.name}`)).total).toBe(3);
    });

    test('server-memory writes after an approval, and remembers', SLOW, async () => {
      const env = [{ name: 'MEMORY_FILE_PATH', value: '/tmp/memory.jsonl' }];
      const { client } = await gateway.add('memory', { package: MEMORY, env }, PATIENT);
      const entities = [{ name: 'Sluice', entityType: 'gateway', observations: [] }];
      const remembered = async () => JSON.parse(textOf(await client.call('read_graph'))).entities;
      const { approvalId } = await client.call('create_entities', { entities });
      expect(await remembered()).toEqual([]);
      await gateway.sluice.admin.decide(approvalId, 'approve');
      await expect.poll(remembered).toMatchObject(entities);
    });

    test('mcp-server-time answers through uvx', SLOW, async () => {
      const { client, connector } = await gateway.add(
        'time',
        { runner: 'uvx', package: TIME },
        PATIENT,
      );
      expect(connector.stdio.package).toBe(TIME.replace('@', '=='));
      const time = await client.call('get_current_time', { timezone: 'Asia/Tokyo' });
      expect(JSON.parse(textOf(time)).datetime).toMatch(/\+09:00$/);
    });

    test('a Python version that does not exist is named', SLOW, async () => {
      const stdio = { runner: 'uvx', package: 'mcp-server-time==0.0.0' };
      const { error } = await gateway.sluice.admin.post('/api/connectors/test', { stdio });
      expect(error.sandbox.code).toBe('package_not_found');
    });
  });
}
