import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** An npm registry on loopback. `env` points the package client at it. */
export async function startRegistry(packages) {
  const asked = [];
  const server = createServer((request, response) => {
    const name = decodeURIComponent(request.url.slice(1));
    asked.push(name);
    const versions = packages[name];
    if (!versions) return response.writeHead(404).end('{}');
    response.writeHead(200, { 'content-type': 'application/json' }).end(
      JSON.stringify({
        name,
        'dist-tags': { latest: versions.at(-1) },
        versions: Object.fromEntries(versions.map((version) => [version, { name, version }])),
      }),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const cache = mkdtempSync(join(tmpdir(), 'sluice-npm-'));
  return {
    asked,
    env: {
      npm_config_registry: `http://127.0.0.1:${server.address().port}/`,
      npm_config_cache: cache,
    },
    async [Symbol.asyncDispose]() {
      server.close().closeAllConnections();
      rmSync(cache, { recursive: true, force: true });
    },
  };
}
