import { Pool } from 'undici';
import { wireRequest } from '../support/agent.ts';
import { percentile } from './scenario.ts';

/**
 * Asks again and again, and checks every reply.
 * @param connect is given the number of callers, and gives `{ ask, close }`
 */
function loadThrough(connect, isRight) {
  /** @returns calls a second, and latencies in ms */
  return async function run({ atOnce, seconds }) {
    const { ask, close } = await connect(atOnce);
    const times = [];
    const startedAt = performance.now();
    const caller = async () => {
      for (let now = performance.now(); now < startedAt + seconds * 1000; now = performance.now()) {
        const reply = await ask();
        times.push(performance.now() - now);
        if (!reply.result || !isRight(reply.result))
          throw new Error(`A wrong reply: ${JSON.stringify(reply).slice(0, 300)}`);
      }
    };
    await Promise.all(Array.from({ length: atOnce }, caller));
    const rate = times.length / ((performance.now() - startedAt) / 1000);
    await close();
    return { rate, p50: percentile(times, 0.5), p99: percentile(times, 0.99) };
  };
}

/** Sends one POST over kept connections. */
export function posting(url, { headers, body }) {
  const { origin, pathname, search } = new URL(url);
  const request = { path: pathname + search, method: 'POST', headers, body };
  return (connections) => {
    const pool = new Pool(origin, { connections });
    return { ask: () => replyTo(pool, request).then(JSON.parse), close: () => pool.close() };
  };
}

/** With no stream for each reply, so that the load takes little of the cores that it shares. */
export function replyTo(pool, request) {
  return new Promise((resolve, reject) => {
    const chunks = [];
    pool.dispatch(request, {
      onRequestStart() {},
      onResponseStart() {},
      onResponseData: (_, chunk) => chunks.push(chunk),
      onResponseEnd: () => resolve(Buffer.concat(chunks).toString()),
      onResponseError: (_, error) => reject(error),
    });
  });
}

/** A door is `{ url, key, era, session }`, or has a `connect(method, params)` of its own. */
export function loadOn(door, method, params, isRight) {
  if (door.connect) return loadThrough(door.connect(method, params), isRight);
  const { url, key = 'none', era = 'modern', session } = door;
  const request = wireRequest(key, era, 1, method, params);
  if (session) request.headers['mcp-session-id'] = session;
  return loadThrough(posting(url, request), isRight);
}

export function echoLoad(door, name, text, copies = 1) {
  const expected = text.repeat(copies);
  return loadOn(
    door,
    'tools/call',
    { name, arguments: { text, copies } },
    (result) => result.content[0].text === expected,
  );
}

/** A legacy client's door, after its handshake. */
export async function withSession(door) {
  const response = await fetch(door.url, {
    method: 'POST',
    ...wireRequest(door.key, 'legacy', 0, 'initialize', {
      protocolVersion: '2025-11-25',
      capabilities: {},
      clientInfo: { name: 'bench', version: '1' },
    }),
  });
  await response.text();
  return { ...door, era: 'legacy', session: response.headers.get('mcp-session-id') };
}
