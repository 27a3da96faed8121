import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

const withFields = (item) => ({
  ...item,
  fields: Object.fromEntries(
    item.attributes.map(({ key, value }) => [key, Object.values(value)[0]]),
  ),
});

/** Takes OTLP as JSON over HTTP. Set `state` to `hung` or `refusing` to make it misbehave. */
export async function startCollector() {
  const collector = { state: 'up', spans: [], logs: [], bodies: [], turnedAway: [], headers: {} };
  const server = createServer(async (request, response) => {
    const body = await text(request);
    collector.bodies.push(body);
    collector.headers = request.headers;
    if (collector.state !== 'up') collector.turnedAway.push(body);
    if (collector.state === 'hung') return;
    if (collector.state === 'refusing') return void response.writeHead(500).end();
    const { resourceSpans = [], resourceLogs = [] } = JSON.parse(body);
    const scopes = [...resourceSpans, ...resourceLogs].flatMap(
      (of) => of.scopeSpans ?? of.scopeLogs,
    );
    collector.spans.push(...scopes.flatMap((scope) => scope.spans ?? []).map(withFields));
    collector.logs.push(...scopes.flatMap((scope) => scope.logRecords ?? []).map(withFields));
    response.writeHead(200, { 'content-type': 'application/json' }).end('{}');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return Object.assign(collector, {
    url: `http://127.0.0.1:${server.address().port}`,
    hangUp: () => server.closeAllConnections(),
    [Symbol.dispose]: () => server.close().closeAllConnections(),
  });
}
