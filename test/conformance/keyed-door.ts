import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { pipeline } from 'node:stream';

/** The suite cannot send a key. This adds one, and passes all else on as it is, `Host` too. */
export async function startKeyedDoor(url, key) {
  const server = createServer((incoming, response) => {
    const headers = { ...incoming.headers, authorization: `Bearer ${key}` };
    const onward = request(url, { method: incoming.method, headers, agent: false }, (reply) => {
      const { connection: _connection, ...replyHeaders } = reply.headers;
      response.writeHead(reply.statusCode, replyHeaders).flushHeaders();
      pipeline(reply, response, () => {});
    });
    response.once('close', () => onward.destroy());
    incoming.pipe(onward).on('error', () => response.destroy());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}/mcp`,
    [Symbol.dispose]: () => server.close().closeAllConnections(),
  };
}
