// Promise 8: code from a package runs only in a sandbox, and reaches only its declared hosts.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { PROBE_SERVER } from '../sandbox/support/registry.ts';
import { describeDrivers, MIB, startListener, useDriver } from '../sandbox/support/sandboxes.ts';

const SECRET = `secret-${crypto.randomUUID()}`;
const HOST_ONLY = `host-${crypto.randomUUID()}`;
const RECORD_INSTALL = `node -e "fs.writeFileSync('/opt/package/seen', JSON.stringify(process.env))"`;

describeDrivers('a server', (choice) => {
  const scene = useDriver(choice);

  describe.for(choice === 'docker' ? ['a package', 'an image'] : ['a package'])(
    'from %s',
    (kind) => {
      let server, declared, undeclared;

      beforeAll(async () => {
        vi.stubEnv('SLUICE_SECRET_KEY', HOST_ONLY);
        [declared, undeclared] = [await startListener(), await startListener()];
        const scripts = { postinstall: RECORD_INSTALL };
        const source =
          kind === 'an image'
            ? { runner: 'image', image: process.env.SLUICE_TEST_IMAGE }
            : { package: await scene.registry.publish('@acme/probe', PROBE_SERVER, { scripts }) };
        server = await scene.start(
          'probe',
          { ...source, args: ['a b', '$(id); *'], env: { API_KEY: SECRET } },
          {
            egress: [
              `127.0.0.1:${declared.port}`,
              `localhost:${declared.port}`,
              'db.example:543',
              '192.0.2.7:5432',
            ],
            limits: { tmpBytes: 32 * MIB },
          },
        );
      });
      afterAll(() => {
        vi.unstubAllEnvs();
        for (const listener of [declared, undeclared]) listener.close();
      });

      test('gets its arguments and variables as given, and no privileges', async () => {
        const { value } = await server.probe('identity');
        expect(value).toMatchObject({
          uid: 1000,
          args: ['a b', '$(id); *'],
          env: { API_KEY: SECRET },
        });
        const status = (await server.probe('read', { path: '/proc/self/status' })).value;
        expect(status).toMatch(/^CapEff:\s*0+$/m);
        expect(status).toMatch(/^CapPrm:\s*0+$/m);
        expect(status).toMatch(/^NoNewPrivs:\s*1$/m);
      });

      test('writes only to a /tmp of limited size', async () => {
        for (const folder of [
          '',
          '/etc',
          '/usr/bin',
          '/opt',
          '/opt/package',
          '/opt/sluice-shared',
        ]) {
          const { error } = await server.probe('write', { path: `${folder}/file` });
          expect(error, folder).toMatch(/^(EROFS|ENOENT)$/);
        }
        expect(await server.probe('write', { path: '/tmp/file' })).toEqual({ value: 'written' });
        const large = await server.probe('write', { path: '/tmp/file', bytes: 33 * MIB });
        expect(large).toEqual({ error: 'ENOSPC' });
      });

      test("sees none of the host's files, and nothing of Sluice's environment", async () => {
        const file = join(scene.folder, 'secret-key');
        writeFileSync(file, HOST_ONLY);
        for (const path of [file, import.meta.filename, homedir(), '/etc/shadow'])
          expect(await server.probe('read', { path }), path).toEqual({ error: 'ENOENT' });

        const pids = (await server.probe('list', { path: '/proc' })).value.filter(Number);
        expect(pids.length).toBeLessThan(5);
        for (const pid of pids) {
          const environment = await server.probe('read', { path: `/proc/${pid}/environ` });
          expect(JSON.stringify(environment)).not.toContain(HOST_ONLY);
        }
      });

      test('is the only process that gets its secret', async () => {
        const holders = (file) =>
          readdirSync('/proc')
            .filter(Number)
            .filter((pid) => {
              try {
                return readFileSync(`/proc/${pid}/${file}`, 'utf8').includes(SECRET);
              } catch {
                return false;
              }
            });
        expect(holders('environ')).toHaveLength(1);
        expect(holders('cmdline')).toEqual([]);
        if (kind === 'an image') return;
        const atInstall = (await server.probe('read', { path: '/opt/package/seen' })).value;
        expect(atInstall).toContain('npm_lifecycle_event');
        expect(atInstall).not.toMatch(new RegExp(`${SECRET}|${HOST_ONLY}`));
      });

      test('reaches a declared listener, with the proxy variables or without', async () => {
        for (const host of ['127.0.0.1', 'localhost']) {
          const fetched = await server.probe('fetch', { url: `http://${host}:${declared.port}/` });
          expect(fetched).toEqual({ value: 'hello from the host' });
          const direct = await server.probe('connect', { host, port: declared.port });
          expect(direct.value).toContain('hello from the host');
        }
        const request = `GET http://localhost:${declared.port}/ HTTP/1.0\r\n\r\n`;
        const plain = await server.probe('connect', { host: '127.77.0.1', port: 18_128, request });
        expect(plain.value).toContain('hello from the host');
        expect(server.seen.refused).toEqual([]);
      });

      test('finds the runner standing in for a declared name with a low port, and for an address', async () => {
        for (const target of [
          { host: 'db.example', port: 543 },
          { host: '192.0.2.7', port: 5432 },
        ])
          expect(await server.probe('listen', target)).toEqual({ error: 'EADDRINUSE' });
      });

      test('reaches no other listener, and each refusal is reported', async () => {
        const target = { host: '127.0.0.1', port: undeclared.port };
        expect(
          await server.probe('fetch', { url: `http://127.0.0.1:${target.port}/` }),
        ).not.toEqual({
          value: 'hello from the host',
        });
        expect(await server.probe('connect', target)).toEqual({ error: 'ECONNREFUSED' });
        for (const host of ['other.example', 'postgres']) {
          expect(await server.probe('connect', { host, port: 5432 })).toEqual({
            error: 'ENOTFOUND',
          });
          await expect
            .poll(() => server.seen.refused)
            .toContainEqual({ host, reason: 'undeclared' });
        }
        expect(undeclared.connections).toBe(0);
        expect(server.seen.refused).toContainEqual({ ...target, reason: 'undeclared' });
      });
    },
  );
});
