// `node image-registry.ts LAYER FILE` serves one image of the probe server, as a catalog's registry
// would, and writes its pinned name to the file.
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createReadStream, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { Readable } from 'node:stream';

const MANIFEST_TYPE = 'application/vnd.oci.image.manifest.v1+json';
const [layerPath, nameFile] = process.argv.slice(2);
const blobs = new Map();

async function add(mediaType, size, open) {
  const hash = createHash('sha256');
  for await (const chunk of open()) hash.update(chunk);
  const digest = `sha256:${hash.digest('hex')}`;
  blobs.set(digest, { mediaType, size, open });
  return { mediaType, size, digest };
}

function addJson(mediaType, value) {
  const bytes = Buffer.from(JSON.stringify(value));
  return add(mediaType, bytes.length, () => Readable.from([bytes]));
}

const layer = await add('application/vnd.oci.image.layer.v1.tar', statSync(layerPath).size, () =>
  createReadStream(layerPath),
);
const config = await addJson('application/vnd.oci.image.config.v1+json', {
  os: 'linux',
  architecture: process.arch === 'x64' ? 'amd64' : process.arch,
  rootfs: { type: 'layers', diff_ids: [layer.digest] },
  config: {
    Entrypoint: ['/usr/local/bin/node', '/app/probe-server.mjs'],
    Cmd: ['--default'],
    Volumes: { '/data': {} },
  },
});
const manifest = await addJson(MANIFEST_TYPE, {
  schemaVersion: 2,
  mediaType: MANIFEST_TYPE,
  config,
  layers: [layer],
});

const server = createServer((request, response) => {
  if (request.url === '/v2/') return response.end();
  const blob = blobs.get(request.url!.split('/').at(-1));
  if (!blob) {
    const errors = [{ code: 'MANIFEST_UNKNOWN', message: 'manifest unknown' }];
    response.writeHead(404, { 'content-type': 'application/json' });
    return response.end(JSON.stringify({ errors }));
  }
  response.writeHead(200, { 'content-type': blob.mediaType, 'content-length': blob.size });
  return blob.open().pipe(response);
});
await once(server.listen(0, '127.0.0.1'), 'listening');
writeFileSync(nameFile, `127.0.0.1:${server.address().port}/probe@${manifest.digest}`);
