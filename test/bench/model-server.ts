// The least that a provider can do, in a process of its own, so that the gateway is what is timed.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text as readText } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { eventText, linesOf, replyTo } from '../models/provider.ts';

export async function startModelServer() {
  const child = fork(import.meta.filename);
  const [port] = await once(child, 'message');
  return { url: `http://127.0.0.1:${port}`, [Symbol.dispose]: () => child.kill() };
}

const allBegun = Promise.withResolvers();
let begun = 0;

/**
 * A request's `bench` field says what to answer: `{ text, gapMs, call, gather }`. A stream with
 * `gather` waits after its first word until that many have begun.
 */
async function answer(request, response) {
  const body = JSON.parse(await readText(request));
  const { text, gapMs, call, gather } = body.bench;
  const hasResult = call && linesOf(body).at(-1).startsWith('result');
  const { whole, events } = replyTo(
    request.url,
    call && !hasResult ? { calls: [call] } : { text },
    1,
  );
  if (!body.stream) return response.end(JSON.stringify(whole));
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  if (gather && ++begun === gather) allBegun.resolve();
  for (const [position, event] of events.entries()) {
    if (response.destroyed) return undefined;
    response.write(eventText(event));
    if (gather && position === 1) await allBegun.promise;
    if (gapMs) await sleep(gapMs);
  }
  return response.end();
}

if (import.meta.main) {
  const server = createServer({ keepAliveTimeout: 600_000 }, (...both) => void answer(...both));
  server.listen({ port: 0, host: '127.0.0.1', backlog: 4_096 }, () =>
    process.send(server.address().port),
  );
  process.on('disconnect', () => process.exit());
}
