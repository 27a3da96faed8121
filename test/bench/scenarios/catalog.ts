// A registry is synced while an agent calls, and its catalog is then listed and searched.
import { execFileSync, fork } from 'node:child_process';
import { once } from 'node:events';
import { Client, Connection } from '@temporalio/client';
import {
  npmPackage,
  remote,
  row,
  settled,
  startOnline,
  startRegistry,
  startServers,
} from '../../catalog/registry.ts';
import { startEchoServer } from '../echo-server.ts';
import { echoLoad } from '../load.ts';
import { median, percentile, printTable, seededRandom, seededText, timeEach } from '../scenario.ts';

const SIZES = [300, 20_000];
const HOSTS = 8;

/** Half are packages and half remote, each with a README as GitHub's registry sends it. */
function rowsOf(size, hosts) {
  const random = seededRandom();
  return Array.from({ length: size }, (_, index) => {
    const name = `${seededText(14, random).trim().replaceAll(' ', '-')}-${index}`;
    const kind = index % 3 === 0 ? 'oauth' : 'open';
    const { origin } = hosts[Math.floor(random() * hosts.length)];
    return row(name, {
      ...(index % 2 === 0 ? npmPackage(name) : remote(`${origin}/${kind}/${name}`)),
      description: seededText(100, random),
      github: {
        stargazerCount: Math.floor(random() ** 4 * 50_000),
        readme: seededText(2_000, random),
      },
    });
  });
}

function megabytesOf({ pid }) {
  return Number(execFileSync('ps', ['-o', 'rss=', '-p', String(pid)])) / 1024;
}

async function longestHistory({ env }) {
  const connection = await Connection.connect({ address: env.TEMPORAL_ADDRESS });
  const { workflow } = new Client({ connection, namespace: env.TEMPORAL_NAMESPACE });
  const runs = await Array.fromAsync(workflow.list({ query: 'WorkflowType = "registrySync"' }));
  await connection.close();
  return Math.max(...runs.map((run) => run.historyLength));
}

async function measureSync(sluice, call, size) {
  const quiet = await call({ atOnce: 1, seconds: 3 });
  const before = megabytesOf(sluice);
  const startedAt = performance.now();
  await sluice.admin.post('/api/catalog/sync');

  const seconds = [];
  let source;
  do {
    const latency = await call({ atOnce: 1, seconds: 1 });
    seconds.push({ ...latency, megabytes: megabytesOf(sluice) });
    source = (await sluice.admin.get('/api/catalog/sources')).sources[2];
  } while (source.status === 'syncing' || source.status === 'waiting');
  if (source.listed !== size) throw new Error(`A wrong sync: ${JSON.stringify(source)}`);
  return {
    entries: size,
    'sync s': (performance.now() - startedAt) / 1000,
    'added MB': Math.max(...seconds.map(({ megabytes }) => megabytes)) - before,
    'call p50 ms, quiet': quiet.p50,
    'in the sync': median(seconds.map(({ p50 }) => p50)),
    'call p99 ms, quiet': quiet.p99,
    'p99 in the sync': median(seconds.map(({ p99 }) => p99)),
    'history events': await longestHistory(sluice),
  };
}

async function measureReads({ admin }, size) {
  const [load] = await timeEach(1, () => admin.get('/api/connectors'));
  const { items } = await admin.get('/api/catalog?way=package&limit=50');
  const words = items.map(({ description }) => description.split(' '));
  const paths = {
    sections: () => '/api/connectors',
    'search, one letter': (index) => `/api/catalog?q=${words[index][0][0]}`,
    'search, two words': (index) => `/api/catalog?q=${words[index].slice(1, 3).join('+')}`,
    'last page': () => `/api/catalog?cursor=${size - 100}`,
  };
  const rows = [{ items: size, read: 'first after a sync', 'p50 ms': load, 'p99 ms': load }];
  for (const [read, path] of Object.entries(paths)) {
    const times = await timeEach(words.length, async (index) => {
      if ((await admin.get(path(index))).total === 0) throw new Error(`Nothing at ${path(index)}`);
    });
    rows.push({ items: size, read, 'p50 ms': median(times), 'p99 ms': percentile(times, 0.99) });
  }
  return rows;
}

export default async function catalog() {
  await using stack = new AsyncDisposableStack();
  const sources = fork(import.meta.filename);
  stack.defer(() => void sources.kill());
  const [origin] = await once(sources, 'message');
  const echo = stack.use(await startEchoServer());
  const sluice = stack.use(await startOnline({ origin }, { DOCKER_CATALOG_URL: '' }));
  await settled(sluice);
  const { name } = await sluice.admin.addConnector(echo);
  const { key } = await sluice.admin.addAgent([`connector:${name}`]);
  const call = echoLoad({ url: `${sluice.url}/mcp`, key }, `${name}__echo`, seededText(100));
  await call({ atOnce: 4, seconds: 3 });

  const syncs = [];
  const reads = [];
  for (const size of SIZES) {
    sources.send(size);
    await once(sources, 'message');
    syncs.push(await measureSync(sluice, call, size));
    reads.push(...(await measureReads(sluice, size)));
  }
  printTable('A registry sync, beside one agent that calls without pause', syncs);
  printTable('Reading the catalog', reads);
}

// The registry and its servers run apart, so that serving them does not delay the timed caller.
if (import.meta.main) {
  const registry = await startRegistry();
  const hosts = await Promise.all(Array.from({ length: HOSTS }, startServers));
  process.on('disconnect', () => process.exit());
  process.on('message', (size) => {
    registry.rows = rowsOf(size, hosts);
    process.send('ready');
  });
  process.send(registry.origin);
}
