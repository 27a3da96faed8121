import { once } from 'node:events';
import { connect, createServer } from 'node:net';

const sessionIn = (message) => {
  const at = message.indexOf('lsid');
  return message.slice(at, at + 34);
};

/** Stands between Sluice and MongoDB, and takes MongoDB away at a chosen commit. */
export async function startTripwire({ hostname, port }) {
  const sockets = new Set();
  let armed;
  let isCut = false;

  const server = createServer((inbound) => {
    if (isCut) return inbound.destroy();
    const outbound = connect(Number(port), hostname);
    for (const socket of [inbound, outbound]) {
      sockets.add(socket.setNoDelay().on('error', () => {}));
      socket.once('close', () => [inbound, outbound].forEach((end) => end.destroy()));
    }
    outbound.pipe(inbound);
    inbound.on('data', (bytes) => {
      const message = bytes.toString('latin1');
      if (armed && message.includes('autocommit') && message.includes(armed.marker))
        armed.session = sessionIn(message);
      const isTheCommit =
        armed?.session && message.includes('commitTransaction') && message.includes(armed.session);
      if (!isTheCommit) return void outbound.write(bytes);

      const { arrives, tripped } = armed;
      armed = undefined;
      const cut = () => {
        isCut = true;
        for (const socket of sockets) socket.destroy();
        tripped();
      };
      if (!arrives) return cut();
      outbound.unpipe().once('data', cut).resume().write(bytes);
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    host: `127.0.0.1:${server.address().port}`,
    /** At the commit of the next transaction that mentions `marker`. Its answer never comes. */
    trip: (marker, { arrives }) => new Promise((tripped) => (armed = { marker, arrives, tripped })),
    restore: () => (isCut = false),
    [Symbol.dispose]: () => server.close(),
  };
}
