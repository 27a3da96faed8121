import { once } from 'node:events';
import { createServer, request as httpRequest } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { createParser } from 'eventsource-parser';
import { doorUrl, wireRequest } from '../support/agent.ts';

/** Sends each request to the next replica in turn. It can stand wherever a Sluice's `url` is read. */
async function startBalancer(replicas) {
  let turn = 0;
  const server = createServer((request, response) => {
    const { method, headers, url } = request;
    const target = new URL(url, replicas[turn++ % replicas.length].url);
    const onward = httpRequest(target, { method, headers: { ...headers, host: target.host } });
    onward.on('error', () => response.destroy());
    onward.on('response', (reply) => {
      response.writeHead(reply.statusCode, reply.headers).flushHeaders();
      reply.pipe(response);
    });
    response.on('close', () => response.writableEnded || onward.destroy());
    request.pipe(onward);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    stop: () => server.close().closeAllConnections(),
  };
}

/** A response's messages as they arrive. */
export function follow(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  const stream = {
    messages: [],
    isOpen: true,
    methods: () => stream.messages.map(({ method }) => method),
    [Symbol.dispose]: () => void reader.cancel().catch(() => {}),
  };
  const parser = createParser({ onEvent: ({ data }) => stream.messages.push(JSON.parse(data)) });
  void (async () => {
    for (let chunk; !(chunk = await reader.read()).done;) parser.feed(chunk.value);
  })()
    .catch(() => {})
    .then(() => (stream.isOpen = false));
  return stream;
}

/** A legacy session on the wire, in which each request names the replica that it goes to. */
export async function legacySession(at, key, { bridge, capabilities = {} } = {}) {
  let lastId = 0;
  const session = {
    headers: wireRequest(key, 'legacy').headers,
    post: (to, message) =>
      fetch(doorUrl(to, bridge), {
        method: 'POST',
        headers: session.headers,
        body: JSON.stringify({ jsonrpc: '2.0', ...message }),
      }),
    request: (to, method, params) => session.post(to, { id: ++lastId, method, params }),
    http: (to, method) => fetch(doorUrl(to, bridge), { method, headers: session.headers }),
  };
  const greeting = await session.request(at, 'initialize', { capabilities });
  session.headers['mcp-session-id'] = greeting.headers.get('mcp-session-id');
  return session;
}

const EVERY_LIST = { toolsListChanged: true, promptsListChanged: true, resourcesListChanged: true };

/** An idle stream as the era opens it. A legacy client subscribes at `other`, if that is given. */
export async function openStream(at, key, { era, bridge, uris = [], other = at }) {
  if (era === 'legacy') {
    const session = await legacySession(other, key, { bridge });
    for (const uri of uris) await session.request(other, 'resources/subscribe', { uri });
    return Object.assign(follow(await session.http(at, 'GET')), { session });
  }
  const notifications = { ...EVERY_LIST, resourceSubscriptions: uris };
  const request = wireRequest(key, era, 'ears', 'subscriptions/listen', { notifications });
  return follow(await fetch(doorUrl(at, bridge), { method: 'POST', ...request }));
}

/** Two replicas, and a balancer in front of them. `settled` waits until both have every change. */
export async function startCluster(first) {
  const second = await first.replica({ role: 'api' });
  const balancer = await startBalancer([first, second]);
  const revisions = (database) => database.collection('processes').distinct('revision');
  const isSettled = async (database) => {
    const { revision } = await database.collection('organization').findOne({ _id: 'revision' });
    return (await revisions(database)).every((held) => held === revision);
  };
  return {
    second,
    balancer,
    settled: () =>
      first.withDatabase(async (database) => {
        while (!(await isSettled(database))) await sleep(10);
      }),
    stop: async () => {
      balancer.stop();
      await second.stop();
    },
  };
}
