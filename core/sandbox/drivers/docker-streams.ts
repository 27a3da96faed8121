import { Duplex } from 'node:stream';
import type Docker from 'dockerode';

const HEADER_BYTES = 8;
const STDERR = 2;

/** dockerode's own `attach` also sends its options as a body, which can end up in stdin. */
export function attachTo({ id, modem }: Docker.Container): Promise<Duplex> {
  const request = {
    method: 'POST',
    path: `/containers/${id}/attach?`,
    options: { stream: true, stdin: true, stdout: true, stderr: true },
    file: Buffer.alloc(0),
    hijack: true,
    statusCodes: { 404: 'no such container', 500: 'server error' },
  };
  return new Promise((resolve, reject) => {
    modem.dial(request, (error: Error | null, socket: Duplex) =>
      error ? reject(error) : resolve(socket.on('error', () => {})),
    );
  });
}

/**
 * A process's stdin and stdout as one stream. dockerode's own demultiplexer knows no
 * back-pressure, so with it a server that prints without end would fill Sluice's memory.
 */
export function stdioOf(socket: Duplex, onStderr: (chunk: Buffer) => void): Duplex {
  const stdio = new Duplex({
    read: () => socket.resume(),
    write: (chunk, _, done) => socket.write(chunk, done),
    final: (done) => socket.end(done),
    destroy(error, done) {
      socket.destroy();
      done(error);
    },
  });
  let header = Buffer.alloc(0);
  let bytesLeft = 0;
  let isStderr = false;
  socket.on('data', (chunk: Buffer) => {
    while (chunk.length > 0) {
      const part = chunk.subarray(0, bytesLeft || HEADER_BYTES - header.length);
      chunk = chunk.subarray(part.length);
      if (bytesLeft > 0) {
        bytesLeft -= part.length;
        if (isStderr) onStderr(part);
        else if (!stdio.push(part)) socket.pause();
        continue;
      }
      header = Buffer.concat([header, part]);
      if (header.length < HEADER_BYTES) continue;
      [isStderr, bytesLeft] = [header[0] === STDERR, header.readUInt32BE(4)];
      header = Buffer.alloc(0);
    }
  });
  socket.on('end', () => stdio.push(null)).on('error', () => stdio.destroy());
  return stdio.on('error', () => {});
}
