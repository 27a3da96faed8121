import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { pack } from 'tar-stream';

/** The source of a stdio server with no dependencies, whose tools try things from the inside. */
export const PROBE_SERVER = readFileSync(new URL('probe-server.mjs', import.meta.url), 'utf8');

/**
 * An npm registry on loopback, which keeps its files on a second port as public ones do.
 * Point npm at it with `npm_config_registry`.
 */
export async function startRegistry() {
  const documents = new Map();
  const files = new Map();
  const requests: string[] = [];
  const serve = async (find) => {
    const server = createServer((request, response) => {
      const path = decodeURIComponent(request.url!.slice(1));
      requests.push(path);
      const body = find(path);
      response.writeHead(body ? 200 : 404).end(body ?? '{"error":"Not found"}');
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    return { server, url: `http://127.0.0.1:${server.address().port}/` };
  };
  const index = await serve((path) => JSON.stringify(documents.get(path)));
  const store = await serve((path) => files.get(path));

  return {
    url: index.url,
    /** The path of every request so far. */
    requests,
    /** Publishes a package whose one command runs `source`, an ES module. Returns its spec. */
    async publish(name, source = PROBE_SERVER, extra = {}) {
      const manifest = { name, version: '1.0.0', bin: { server: 'server.mjs' }, ...extra };
      const archive = pack();
      archive.entry({ name: 'package/package.json' }, JSON.stringify(manifest));
      archive.entry({ name: 'package/server.mjs', mode: 0o755 }, `#!/usr/bin/env node\n${source}`);
      archive.finalize();
      const tarball = gzipSync(await buffer(archive));
      const file = `${name}-${manifest.version}.tgz`;
      files.set(file, tarball);
      const shasum = createHash('sha1').update(tarball).digest('hex');
      const version = { ...manifest, dist: { shasum, tarball: store.url + file } };
      documents.set(name, {
        name,
        'dist-tags': { latest: manifest.version },
        versions: { ...documents.get(name)?.versions, [manifest.version]: version },
      });
      return `${name}@${manifest.version}`;
    },
    close() {
      for (const { server } of [index, store]) server.close().closeAllConnections();
    },
  };
}

/** What a Sluice needs to run this registry's packages. With none, those of the machine's own. */
export function settingsFor(driver, registry, folder) {
  const own = Object.entries(process.env).filter(([name]) =>
    /^(npm_config_registry|uv_|pip_|ssl_cert|node_extra_ca|(https?|no)_proxy|mamba_|conda_)/i.test(
      name,
    ),
  );
  return {
    ...(registry ? { npm_config_registry: registry.url } : Object.fromEntries(own)),
    SLUICE_SANDBOX_DRIVER: driver,
    SLUICE_DATA_DIR: folder,
    // Never the machine's own engine.
    DOCKER_HOST: process.env.SLUICE_TEST_DOCKER_HOST ?? 'unix:///nonexistent',
  };
}
