import { existsSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import Docker from 'dockerode';
import { afterAll, beforeAll, expect } from 'vitest';
import { wireClient } from '../../support/agent.ts';
import { textOf } from '../../support/scene.ts';
import { startSluice } from '../../support/sluice.ts';
import { settingsFor, startRegistry } from './registry.ts';
import { DOCKER_HOST } from './sandboxes.ts';

/** One Sluice that runs local servers, for the tests of one `describe`. */
export function useGateway(choice, { ownRegistry = true, env } = {}) {
  const gateway = {
    sluice: undefined,
    registry: undefined,
    folder: '',

    /** Adds a local server, and an agent that may call all its tools. */
    async add(name, stdio, fields) {
      const { sluice } = gateway;
      const path = `/api/connectors/${name}`;
      const connector = await sluice.admin.post('/api/connectors', {
        name,
        stdio: { runner: 'npx', ...stdio },
        accept_risk: true,
        ...fields,
      });
      const agent = await sluice.admin.addAgent([`connector:${name}`]);
      const client = wireClient(sluice, agent.key, { bridge: name });
      const sandbox = () => sluice.admin.get(`${path}/sandbox`);
      return {
        connector,
        path,
        agent,
        client,
        sandbox,
        /** Calls a tool of the probe server. */
        async probe(tool, args) {
          const reply = await client.call(tool, args);
          if (!reply.result) throw new Error(reply.text);
          return JSON.parse(textOf(reply));
        },
        untilState: (state) => expect.poll(async () => (await sandbox()).state).toBe(state),
        async remove() {
          await sluice.admin.delete(`/api/agents/${agent.name}`);
          await sluice.admin.delete(path);
        },
      };
    },

    /** The containers, volumes or folders of this Sluice's sandboxes whose names start so. */
    async traces(name) {
      const sandboxes = join(gateway.folder, 'sandboxes');
      const [instance] = existsSync(sandboxes) ? readdirSync(sandboxes) : [];
      if (!instance) return [];
      if (choice === 'bubblewrap')
        return readdirSync(join(sandboxes, instance, 'sites')).filter((site) =>
          site.startsWith(name),
        );
      const docker = new Docker({ socketPath: DOCKER_HOST.replace('unix://', '') });
      const filters = { label: [`sluice.instance=${instance}`] };
      const containers = await docker.listContainers({ all: true, filters });
      const { Volumes } = await docker.listVolumes({ filters });
      return [...containers, ...Volumes]
        .map(({ Labels }) => Labels['sluice.site'])
        .filter((site) => site.startsWith(name));
    },
  };

  beforeAll(async () => {
    gateway.folder = mkdtempSync(join(tmpdir(), 'sluice-sandboxes-'));
    if (ownRegistry) gateway.registry = await startRegistry();
    const settings = settingsFor(choice, gateway.registry, gateway.folder);
    gateway.sluice = await startSluice({ env: { ...settings, ...env } });
  });
  afterAll(async () => {
    await gateway.sluice.kill('SIGTERM');
    gateway.registry?.close();
    rmSync(gateway.folder, { recursive: true, force: true });
  });
  return gateway;
}
