import { connectVendor, startVendor } from '../../oauth/vendor.ts';
import { doorUrl } from '../../support/agent.ts';
import { startSluice } from '../../support/sluice.ts';
import { readTool, textResult } from '../../support/upstream.ts';
import { echoLoad } from '../load.ts';
import { median, percentile, printTable, seededText, withSpread } from '../scenario.ts';

const ROUNDS = 3;
const RENEWALS = 20;

export default async function oauth() {
  const echo = readTool('echo', { run: ({ text, copies = 1 }) => textResult(text.repeat(copies)) });
  await using vendor = await startVendor({ tools: [echo, readTool('look')] });
  await using sluice = await startSluice();
  const connected = await connectVendor(sluice, vendor);
  // The same server and token, so that only the way in which Sluice holds it differs.
  const token = vendor.issued[0].access_token;
  await sluice.admin.addConnector(vendor, { name: 'static', auth: 'token', token });
  const { key } = await sluice.admin.addAgent(['connector:static', `connector:${connected.name}`]);

  const door = (bridge) => ({ url: doorUrl(sluice, bridge), key, era: 'modern' });
  const ways = [
    ['/mcp, static token', door(), 'static__echo'],
    ['/mcp, OAuth', door(), `${connected.name}__echo`],
    ['Bridge, OAuth', door(connected.name), 'echo'],
  ].map(([through, at, tool]) => ({
    through,
    small: echoLoad(at, tool, seededText(80)),
    large: echoLoad(at, tool, seededText(1024), 1024),
    rounds: [],
  }));
  for (let round = 0; round < ROUNDS; round++) {
    for (const { small, large, rounds } of ways) {
      rounds.push({
        busy: await small({ atOnce: 32, seconds: 1 }),
        large: await large({ atOnce: 1, seconds: 0.5 }),
      });
      vendor.upstream.requests.length = vendor.upstream.calls.length = 0;
    }
  }
  printTable(
    `Calls to a server that checks each token: median (range) of ${ROUNDS} rounds`,
    ways.map(({ through, rounds }) => ({
      Through: through,
      'Calls/s, 32 at once': withSpread(rounds.map(({ busy }) => busy.rate)),
      '1 MiB result, ms': withSpread(rounds.map(({ large }) => large.p50)),
    })),
  );
  await timeRenewals(vendor, connected);
}

async function timeRenewals(vendor, connected) {
  const times = [];
  for (let index = 0; index < RENEWALS; index++) {
    await vendor.dropAccessToken();
    const startedAt = performance.now();
    if (!(await connected.call()).result) throw new Error('A call failed');
    times.push(performance.now() - startedAt);
  }
  printTable('A call that gets a 401, renews the token and is sent again', [
    { Refreshes: vendor.refreshes, 'p50, ms': median(times), 'p95, ms': percentile(times, 0.95) },
  ]);
}
