import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import Docker from 'dockerode';
import { expect, onTestFinished, test, vi } from 'vitest';
import { chooseDriver } from '../../cli/sandbox-driver.ts';
import { PROBE_SERVER } from './support/registry.ts';
import { describeDrivers, LIMITS, MIB, processesWith, useDriver } from './support/sandboxes.ts';

test('with no engine, the failure says what to do', async () => {
  vi.stubEnv('DOCKER_HOST', 'unix:///nonexistent');
  onTestFinished(() => void vi.unstubAllEnvs());
  const driver = chooseDriver({ choice: 'docker', instance: 'none', folder: '/nonexistent' });
  await expect(driver.name()).rejects.toMatchObject({
    code: 'no_driver',
    message: expect.stringContaining('set DOCKER_HOST'),
  });
  await expect(driver.removeOrphans([])).resolves.toBeUndefined();
});

describeDrivers('sandboxes', (choice) => {
  const scene = useDriver(choice);
  const publish = async (...args) => ({ package: await scene.registry.publish(...args) });

  /** The containers, volumes or folders that a connector has. */
  async function traces(name, instance = scene.instance) {
    if (choice === 'bubblewrap') {
      const sites = join(scene.folder, instance, 'sites');
      return existsSync(sites) ? readdirSync(sites).filter((site) => site.startsWith(name)) : [];
    }
    const containers = await new Docker().listContainers({ all: true });
    const { Volumes } = await new Docker().listVolumes();
    return [...containers.flatMap(({ Names }) => Names), ...Volumes.map(({ Name }) => Name)].filter(
      (trace) => trace.includes(`mcp-stdio-${name}`) && trace.includes(instance),
    );
  }

  test('a crash ends the call in flight, and the next start downloads nothing', async () => {
    const program = await publish('kept');
    const first = await scene.start('kept', program);
    expect(first.seen.stages).toEqual(['preparing', 'installing', 'starting']);
    await expect(first.probe('exit', { code: 3 })).rejects.toThrow('fetch failed');
    expect(await first.ended).toMatchObject({
      code: 'crashed',
      message: 'The server exited with code 3.',
    });

    const requests = scene.registry.requests.length;
    const second = await scene.start('kept', program);
    expect(await second.probe('echo', { value: 1 })).toEqual({ value: 1 });
    expect(second.seen.stages).toEqual(['preparing', 'starting']);
    expect(scene.registry.requests).toHaveLength(requests);

    await scene.driver.remove('kept');
    expect(await second.ended).toBeUndefined();
    expect(await traces('kept')).toEqual([]);
  });

  test.for([
    ['package_not_found', undefined, 'does not have package-not-found@1.0.0'],
    ['install_failed', '', 'exited with code 7', { scripts: { postinstall: 'exit 7' } }],
    ['exited_at_start', 'console.error("No API_KEY"); process.exit(2)', 'exited with code 2'],
    ['never_answered', 'setInterval(() => {}, 1000)', 'did not answer in 1 s'],
    [
      'out_of_memory',
      'const all = []; setInterval(() => all.length < 40 && all.push(Buffer.alloc(2 ** 25, 1)), 20)',
      'it may use 320 MiB',
    ],
  ])('%s has its own message, and leaves nothing', async ([code, source, message, manifest]) => {
    const name = code.replaceAll('_', '-');
    if (source !== undefined) await publish(name, source, manifest);
    const startTimeoutMs = code === 'never_answered' ? 1000 : LIMITS.startTimeoutMs;
    const seen = {};
    const marker = crypto.randomUUID();
    const starting = scene.start(
      name,
      { package: `${name}@1.0.0`, args: [marker] },
      { seen, limits: { startTimeoutMs, memoryBytes: 320 * MIB } },
    );
    await expect(starting).rejects.toMatchObject({
      code,
      message: expect.stringContaining(message),
    });
    if (code === 'exited_at_start') expect(seen.output.at(-1)).toBe('No API_KEY');
    expect(await traces(name)).toEqual([]);
    await expect.poll(() => processesWith(marker)).toEqual([]);
  });

  test('a start that is called off leaves nothing', async () => {
    const calledOff = new AbortController();
    const seen = {};
    const program = await publish('slow', '', { scripts: { install: 'node -e "for(;;);"' } });
    const starting = scene.start('slow', program, { seen, signal: calledOff.signal });
    await expect.poll(() => seen.stages).toContain('installing');
    calledOff.abort(new Error('Called off'));
    await expect(starting).rejects.toThrow('Called off');
    expect(await traces('slow')).toEqual([]);
  });

  test("a temporary sandbox outlives another instance's clearing, and goes whole", async () => {
    const bin = { first: 'server.mjs', second: 'package.json' };
    const program = { ...(await publish('trial', PROBE_SERVER, { bin })), entry: 'first' };
    const trial = await scene.start('trial', program, { temporary: true });
    const other = scene.newDriver('other');
    await other.name();
    await other.removeOrphans([]);
    await scene.driver.removeOrphans([]);
    const sameFolder = scene.newDriver(scene.instance);
    await sameFolder.name();
    await sameFolder.removeOrphans([]);
    expect(await traces('trial')).not.toEqual([]);
    expect(await trial.probe('echo', { value: 1 })).toEqual({ value: 1 });
    await trial.stop();
    expect(await traces('trial')).toEqual([]);
  });

  test('after kill -9 of Sluice the server is gone, and the next start clears the rest', async () => {
    const marker = crypto.randomUUID();
    const stubborn = `${PROBE_SERVER}; setInterval(() => {}, 1000)`;
    const program = { ...(await publish('killed', stubborn)), runner: 'npx', env: {} };
    const plan = {
      options: { choice, instance: 'killed', folder: scene.folder },
      spec: { name: 'killed', program: { ...program, args: [marker] }, limits: LIMITS },
    };
    const sluice = spawn(process.execPath, [join(import.meta.dirname, 'support/start-one.ts')], {
      stdio: ['pipe', 'pipe', 'inherit'],
    });
    onTestFinished(() => void sluice.kill('SIGKILL'));
    sluice.stdin.end(JSON.stringify(plan));
    await once(sluice.stdout, 'data');
    expect(processesWith(marker)).toHaveLength(1);

    sluice.kill('SIGKILL');
    await expect.poll(() => processesWith(marker)).toEqual([]);
    const next = scene.newDriver('killed');
    const tracesKeeping = (keep) => next.removeOrphans(keep).then(() => traces('killed', 'killed'));
    await expect.poll(() => tracesKeeping(['killed'])).toHaveLength(1);
    expect(await tracesKeeping([])).toEqual([]);
  });

  if (choice === 'bubblewrap') {
    test('an image is refused, with what to install', async () => {
      const image = `probe@sha256:${'0'.repeat(64)}`;
      await expect(scene.start('image', { runner: 'image', image })).rejects.toMatchObject({
        code: 'no_driver',
        message: expect.stringContaining('needs Docker'),
      });
    });
    return;
  }

  const image = process.env.SLUICE_TEST_IMAGE;

  // The first use of the image pulls it.
  test('the engine holds the limits, and shows no secret', { timeout: 180_000 }, async () => {
    const secrets = { args: ['--key=hunter2'], env: { API_KEY: 'hunter2' } };
    await scene.start('shown-package', { ...(await publish('shown')), ...secrets });
    const server = await scene.start('shown-image', { runner: 'image', image, ...secrets });
    const names = (await traces('shown')).filter((trace) => trace.startsWith('/'));
    expect(names).toContain(`/mcp-stdio-shown-package-${scene.instance}`);
    expect(names).toHaveLength(3);
    for (const name of names) {
      const shown = await new Docker().getContainer(name.slice(1)).inspect();
      expect(JSON.stringify(shown)).not.toMatch(/hunter2|token-of/);
      expect(shown.HostConfig).toMatchObject({
        Memory: LIMITS.memoryBytes,
        NanoCpus: 1e9,
        PidsLimit: LIMITS.pids,
        LogConfig: { Type: 'none' },
      });
    }
    const mounts = (await server.probe('read', { path: '/proc/mounts' })).value;
    expect(mounts).toContain('tmpfs /data tmpfs');
  });

  test.for([
    ['exit', { code: 'crashed', message: 'The server exited with code 4.' }],
    ['hoard', { code: 'out_of_memory' }],
  ])("an image's %s is reported, and leaves nothing", async ([tool, failure]) => {
    const server = await scene.start(tool, { runner: 'image', image });
    expect((await server.probe('identity')).value.args).toEqual(['--default']);
    await expect(server.probe(tool, { code: 4 })).rejects.toThrow('fetch failed');
    expect(await server.ended).toMatchObject(failure);
    expect(await traces(tool)).toEqual([]);
  });

  test('an image must be pinned, and must exist', async () => {
    for (const name of [image.replace(/@.*/, ':latest'), image.replace(/.{8}$/, '00000000')]) {
      const starting = scene.start('absent', { runner: 'image', image: name });
      await expect(starting).rejects.toMatchObject({ code: 'package_not_found' });
    }
  });
});
