import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { freePort } from './ports.ts';

/** A TCP relay on loopback, which takes a shared server away from one Sluice and gives it back. */
export async function startRelay(target) {
  const [host, targetPort] = target.split(':');
  const port = await freePort();
  const sockets = new Set();
  let isSilent = false;
  const server = createServer({ noDelay: true }, (inbound) => {
    const outbound = connect({ host, port: Number(targetPort), noDelay: true });
    for (const [from, to] of [
      [inbound, outbound],
      [outbound, inbound],
    ]) {
      sockets.add(from);
      from.on('error', () => {});
      if (!isSilent) from.pipe(to);
      from.once('close', () => sockets.delete(from) && to.destroy());
    }
  });

  const relay = {
    address: `127.0.0.1:${port}`,
    restore: () => once(server.listen(port, '127.0.0.1'), 'listening'),
    /** Keeps the connections open and passes nothing on, like a network that drops packets. */
    silence() {
      isSilent = true;
      for (const socket of sockets) socket.unpipe();
    },
    cut() {
      isSilent = false;
      server.close();
      for (const socket of sockets) socket.destroy();
    },
    [Symbol.dispose]: () => relay.cut(),
  };
  await relay.restore();
  return relay;
}
