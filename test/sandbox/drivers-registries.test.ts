// Real packages, from the registries that this machine's npm and uv are set to.
import { expect, test } from 'vitest';
import { describeUnless, MIB, MISSING, useDriver } from './support/sandboxes.ts';

const EVERYTHING = '@modelcontextprotocol/server-everything@2026.8.31';
const MEMORY = '@modelcontextprotocol/server-memory@2026.8.31';
const TIME = 'mcp-server-time==2026.10.19';
const OPTIONS = { limits: { memoryBytes: 1024 * MIB, tmpBytes: 1024 * MIB } };

for (const choice of ['bubblewrap', 'docker']) {
  describeUnless(MISSING.docker, `real packages on ${choice}`, () => {
    const scene = useDriver(choice, { ownRegistry: false });

    test('server-everything answers', { timeout: 120_000 }, async () => {
      const server = await scene.start('everything', { package: EVERYTHING }, OPTIONS);
      expect(await server.callText('echo', { message: 'hi' })).toBe('Echo: hi');
      expect(server.seen.refused).toEqual([]);
    });

    test('server-memory remembers', { timeout: 120_000 }, async () => {
      const env = { MEMORY_FILE_PATH: '/tmp/memory.jsonl' };
      const server = await scene.start('memory', { package: MEMORY, env }, OPTIONS);
      const entities = [{ name: 'Sluice', entityType: 'gateway', observations: [] }];
      await server.callText('create_entities', { entities });
      expect(JSON.parse(await server.callText('read_graph')).entities).toMatchObject(entities);
    });

    test('mcp-server-time answers through uvx', { timeout: 120_000 }, async () => {
      const server = await scene.start('time', { runner: 'uvx', package: TIME }, OPTIONS);
      const time = await server.callText('get_current_time', { timezone: 'Asia/Tokyo' });
      expect(JSON.parse(time).datetime).toMatch(/\+09:00$/);
      expect(server.seen.refused).toEqual([]);
    });

    test('a Python version that does not exist is named', async () => {
      const starting = scene.start('absent', { runner: 'uvx', package: 'mcp-server-time==0.0.0' });
      await expect(starting).rejects.toMatchObject({ code: 'package_not_found' });
    });
  });
}
