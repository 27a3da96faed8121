// SLUICE_BENCH_SOAK_MINUTES sets another length. The rates are fixed, so that a slower machine
// does the same work.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { freePort } from '../../support/ports.ts';
import { startSluice } from '../../support/sluice.ts';
import { figure, printTable } from '../scenario.ts';
import { startMixedLoad } from '../mixed-load.ts';

const MINUTES = Number(process.env.SLUICE_BENCH_SOAK_MINUTES ?? 15);
const MIB = 2 ** 20;

export default async function soak() {
  await using collector = createServer((request, response) =>
    request.resume().on('end', () => response.end('{}')),
  );
  await once(collector.listen(0, '127.0.0.1'), 'listening');
  const inspectorPort = await freePort();
  await using sluice = await startSluice({
    env: {
      NODE_OPTIONS: `--inspect=127.0.0.1:${inspectorPort}`,
      OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${collector.address().port}`,
      SLUICE_METRICS_TOKEN: 'm'.repeat(32),
      CONNECTOR_CHECK_MIN: '1',
    },
  });
  using inspector = await inspect(inspectorPort);
  await using load = await startMixedLoad(sluice);

  const rows = [];
  const startedAt = Date.now();
  for (let Minute = 1; Minute <= MINUTES; Minute++) {
    await sleep(startedAt + Minute * 60_000 - Date.now());
    const { rss, heapUsed, external, handles } = await inspector.memory();
    const row = {
      Minute,
      'Resident, MiB': rss / MIB,
      'Heap, MiB': heapUsed / MIB,
      'Buffers, MiB': external / MIB,
      'Sockets and timers': handles,
    };
    rows.push(row);
    process.stderr.write(`Minute ${Minute} of ${MINUTES}: ${figure(heapUsed / MIB)} MiB of heap\n`);
  }

  printTable('The mixed load', load.done());
  printTable('One process, API and worker, after a full garbage collection', rows);
  // Until then, compiled code and caches are still filling.
  const settled = rows.slice(Math.floor(MINUTES / 3));
  const slopes = Object.keys(rows[0])
    .slice(1)
    .map((column) => [column, slopeOf(settled.map((row) => row[column]))]);
  printTable(`Growth a minute from minute ${settled[0].Minute}`, [Object.fromEntries(slopes)]);
}

/** By least squares. */
function slopeOf(values) {
  const middle = (values.length - 1) / 2;
  const sum = (term) => values.reduce((total, value, at) => total + term(value, at - middle), 0);
  return sum((value, offset) => value * offset) / sum((_, offset) => offset ** 2);
}

/** Without a collection first, the heap's figure would mostly say how long ago the last one was. */
async function inspect(port) {
  const [{ webSocketDebuggerUrl }] = await (await fetch(`http://127.0.0.1:${port}/json`)).json();
  const socket = new WebSocket(webSocketDebuggerUrl);
  await once(socket, 'open');
  async function send(method, params) {
    socket.send(JSON.stringify({ id: 1, method, params }));
    const [{ data }] = await once(socket, 'message');
    return JSON.parse(data).result;
  }
  const expression =
    '({ ...process.memoryUsage(), handles: process.getActiveResourcesInfo().length })';
  return {
    async memory() {
      await send('HeapProfiler.collectGarbage');
      return (await send('Runtime.evaluate', { expression, returnByValue: true })).result.value;
    },
    [Symbol.dispose]: () => socket.close(),
  };
}
