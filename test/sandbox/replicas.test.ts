// These wait for a dead worker's lease to lapse, so they run with the slow ones.
import { expect, test } from 'vitest';
import { CONTAINER, settled, startOnline, startRegistry } from '../catalog/registry.ts';
import { wireClient } from '../support/agent.ts';
import { textOf } from '../support/scene.ts';
import { startSluice } from '../support/sluice.ts';
import { useGateway } from './support/gateway.ts';
import { settingsFor } from './support/registry.ts';
import { describeUnless, MISSING, processesWith, startListener } from './support/sandboxes.ts';

const SLOW = { timeout: 400_000 };
const PATIENT = { timeout_s: 200 };

describeUnless(MISSING.docker, 'replicas and instances on docker', () => {
  const gateway = useGateway('docker', { env: { SLUICE_SANDBOX_HOST: '127.0.0.2' } });
  const marker = `marker-${process.pid}`;

  test(
    'a server comes back after kill -9, and another instance leaves it alone',
    SLOW,
    async () => {
      const { sluice, registry, folder } = gateway;
      const stdio = { runner: 'npx', package: await registry.publish('probe') };
      const server = await gateway.add('probe', { ...stdio, args: [marker] }, PATIENT);
      await using api = await sluice.replica({
        role: 'api',
        env: { SLUICE_SANDBOX_DRIVER: 'off' },
      });
      const client = wireClient(api, server.agent.key, { bridge: 'probe' });
      const life = async () => JSON.parse(textOf(await client.call('life'))).value;
      const first = await life();
      const { url } = await sluice.withDatabase((db) =>
        db.collection('sandboxes').findOne({ _id: 'probe' }),
      );
      expect(url).toMatch(/^http:\/\/127\.0\.0\.2:/);

      await using other = await startSluice({
        env: settingsFor('docker', registry, `${folder}/other`),
      });
      await other.admin.post('/api/connectors', {
        name: 'probe',
        stdio,
        accept_risk: true,
        ...PATIENT,
      });
      expect((await other.admin.post('/api/connectors/probe/check')).status).toBe('connected');
      await other.admin.delete('/api/connectors/probe');
      await other.kill('SIGTERM');
      expect(await life()).toBe(first);

      const downloads = registry.requests.length;
      const hanging = client.call('hang');
      await expect.poll(async () => (await server.probe('received')).value).toContain('hang');
      await sluice.kill();
      expect((await hanging).code).toBe('outcome_unknown');
      await expect.poll(() => processesWith(marker)).toEqual([]);
      await sluice.start();
      await expect.poll(life, { timeout: 200_000 }).not.toBe(first);
      expect((await server.probe('received')).value).not.toContain('hang');
      expect(processesWith(marker)).toHaveLength(1);
      // One container, and the volume with its install.
      expect(await gateway.traces('')).toEqual(['probe', 'probe']);
      expect(registry.requests).toHaveLength(downloads);
    },
  );

  test("a catalog's container runs with its secrets, settings and hosts", SLOW, async () => {
    const listener = await startListener();
    const entry = {
      ...CONTAINER,
      image: process.env.SLUICE_TEST_IMAGE,
      volumes: ['kept:/data'],
      command: ['--key', '$FOLDERS_KEY', '{{folders.paths|into}}'],
      env: [{ name: 'PATHS', value: '{{folders.paths}}' }],
    };
    await using catalog = await startRegistry({ rows: [], docker: { folders: entry } });
    await using sluice = await startOnline(
      catalog,
      settingsFor('docker', gateway.registry, `${gateway.folder}/catalog`),
    );
    await settled(sluice);
    const [{ id }] = (await sluice.admin.get('/api/catalog?way=container')).items;
    const values = { FOLDERS_KEY: 'hush-hush', 'folders.paths': 'a, b' };
    const egress = [`127.0.0.1:${listener.port}`];
    const { stdio } = await sluice.admin.post(`/api/catalog/items/${id}/install`, {
      values,
      egress,
      ...PATIENT,
    });
    expect(stdio.egress).toEqual(['public:api.example.com:443', ...egress]);
    expect((await sluice.admin.get(`/api/catalog/items/${id}`)).installed_as).toEqual(['folders']);

    const { key } = await sluice.admin.addAgent(['connector:folders']);
    const probe = async (tool, args) =>
      JSON.parse(textOf(await wireClient(sluice, key).call(`folders__${tool}`, args))).value;
    expect(await probe('identity')).toMatchObject({
      args: ['--key', '[secret]', 'a', 'b'],
      env: { FOLDERS_KEY: '[secret]', PATHS: 'a, b' },
    });
    expect(await probe('fetch', { url: `http://127.0.0.1:${listener.port}/` })).toBe(
      'hello from the host',
    );
    listener.close();
    await sluice.kill('SIGTERM');
  });
});
