import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { connect, createServer, Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Duplex } from 'node:stream';

/** Joins two connections. What one has sent is delivered before the other is closed. */
export function splice(one: Duplex, other: Duplex): void {
  for (const [from, to] of [
    [one, other],
    [other, one],
  ] as const) {
    const closeOther = () => (from.readableEnded ? to.end(() => to.destroy()) : to.destroy());
    from.on('error', () => to.destroy());
    if (from.destroyed) closeOther();
    else from.on('close', closeOther).pipe(to);
  }
}

/** `node:http2` stalls on a stream that has no real socket under it. */
export async function asSocket(stream: Duplex): Promise<Socket> {
  if (stream instanceof Socket) return stream;
  // A fault before the two are joined shows as a closed stream.
  stream.on('error', () => {});
  const folder = await mkdtemp(join(tmpdir(), 'sluice-'));
  const path = join(folder, 'pair');
  const server = createServer((far) => splice(far, stream));
  try {
    await once(server.listen(path), 'listening');
    const near = connect(path);
    await Promise.all([once(near, 'connect'), once(server, 'connection')]);
    return near;
  } finally {
    server.close();
    await rm(folder, { recursive: true, force: true });
  }
}

/** An HTTP/2 stream garbles a batch of writes that holds a string, so each batch becomes one buffer. */
export function writingBuffers(stream: Duplex, maxQueuedBytes?: number): Duplex {
  const wrapped = new Duplex({
    writableHighWaterMark: maxQueuedBytes,
    read: () => stream.resume(),
    writev(writes, done) {
      stream.write(Buffer.concat(writes.map(({ chunk }) => chunk as Buffer)), done);
    },
    final: (done) => stream.end(done),
    destroy(error, done) {
      stream.destroy();
      done(error);
    },
  });
  stream.on('data', (chunk) => wrapped.push(chunk) || stream.pause());
  stream.on('end', () => wrapped.push(null)).on('error', () => wrapped.destroy());
  stream.on('close', () => {
    if (!stream.readableEnded || wrapped.readableEnded) wrapped.destroy();
    else wrapped.on('end', () => wrapped.destroy());
  });
  return wrapped.on('error', () => {});
}
