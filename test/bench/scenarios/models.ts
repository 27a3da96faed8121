import { execFileSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { Agent, request } from 'undici';
import { PRICES, PROVIDER_KEY, WAYS } from '../../models/scene.ts';
import { startSluice } from '../../support/sluice.ts';
import { startEchoServer } from '../echo-server.ts';
import { startModelServer } from '../model-server.ts';
import { median, printTable, seededText, timeEach } from '../scenario.ts';

const [CHAT, , RESPONSES] = WAYS;
const SAMPLES = 150;
const OPEN_STREAMS = 500;
const TOKEN = 'first';
const GOVERNED = { governed_tools: { auto_execute: ['connector:echo'] } };

export default async function models() {
  using provider = await startModelServer();
  using server = await startEchoServer();
  await using sluice = await startSluice();
  await using connections = new AsyncDisposableStack();
  const dispatcher = connections.adopt(new Agent(), (agent) => agent.destroy());
  const { admin } = sluice;
  await admin.addConnector(server, { name: 'echo', tools: [{ name: 'echo', auto_execute: true }] });
  await admin.post('/api/models', {
    id: 'small',
    base_url: `${provider.url}/v1`,
    upstream_model: 'small',
    api_key: PROVIDER_KEY,
    micros_per_million_tokens: PRICES,
  });
  const grants = ['connector:echo', 'model:small'];
  const plain = await admin.addAgent(grants);
  const capped = await admin.addAgent(grants, { spend_cap: { micros: 1e14, per: 'month' } });

  /** @returns a function that asks once, and gives the milliseconds until the first token */
  function asking(url, { key }, way, prompt, fields) {
    const body = JSON.stringify({
      model: 'small',
      [way.field]: [{ role: 'user', content: prompt }],
      stream: true,
      ...fields,
      bench: { text: TOKEN, ...fields?.bench },
    });
    const headers = { authorization: `Bearer ${key}`, 'content-type': 'application/json' };
    return async (onToken) => {
      const startedAt = performance.now();
      const reply = await request(url + way.path, { method: 'POST', headers, body, dispatcher });
      let elapsed;
      let last = '';
      for await (const bytes of reply.body) {
        last = (last + bytes).slice(-20_000);
        if (elapsed !== undefined || !last.includes(`"${TOKEN}"`)) continue;
        elapsed = performance.now() - startedAt;
        onToken?.();
      }
      if (elapsed === undefined || last.includes('"error":{'))
        throw new Error(`A wrong reply: ${last.slice(-300)}`);
      return elapsed;
    };
  }

  // First, so that the heap which large prompts leave behind is not taken for the streams'.
  const slow = { text: TOKEN + seededText(700), gapMs: 100, gather: OPEN_STREAMS };
  await holdStreams(
    sluice,
    asking(sluice.url, plain, CHAT, seededText(8_000), { ...GOVERNED, bench: slow }),
  );

  await timeFirstToken(
    (...how) => asking(provider.url, ...how),
    (...how) => asking(sluice.url, ...how),
    plain,
    capped,
  );

  const bench = { call: ['echo__echo', { text: 'Hello' }] };
  const rows = [];
  for (const way of [CHAT, RESPONSES]) {
    const run = asking(sluice.url, plain, way, seededText(1_000), {
      ...GOVERNED,
      stream: false,
      bench,
    });
    const lone = await timeEach(100, () => run());
    const [busy] = await timeEach(1, () =>
      Promise.all(Array.from({ length: 32 }, () => timeEach(15, () => run()))),
    );
    rows.push({
      API: way.name,
      'Lone run p50, ms': median(lone),
      'Runs/s, 32 at once': (32 * 15) / (busy / 1000),
    });
  }
  printTable('A run of two rounds and one tool call', rows);
}

async function timeFirstToken(direct, through, plain, capped) {
  const cases = [
    ['Chat', plain, CHAT, 1_000],
    ['Responses', plain, RESPONSES, 1_000],
    ['Chat with governed tools', plain, CHAT, 1_000, GOVERNED],
    ['Chat under a spend cap', capped, CHAT, 1_000],
    ['Chat', plain, CHAT, 400_000],
  ];
  const rows = [];
  for (const [name, agent, way, length, fields] of cases) {
    const how = [agent, way, seededText(length), fields];
    const asks = [direct(...how), through(...how)];
    const times = [[], []];
    // In turns, so that a slow moment of the machine falls on both alike. The first half warms up.
    for (let sample = -SAMPLES; sample < SAMPLES; sample++) {
      for (const [side, ask] of asks.entries()) {
        const elapsed = await ask();
        if (sample >= 0) times[side].push(elapsed);
      }
    }
    const [alone, gated] = times.map(median);
    rows.push({
      Call: name,
      'Prompt, bytes': length,
      'Direct, ms': alone,
      'Through Sluice, ms': gated,
      'Added, ms': gated - alone,
    });
  }
  printTable(`Time to the first streamed token: median of ${SAMPLES}`, rows);
}

async function holdStreams({ pid }, ask) {
  const megabytes = () => Number(execFileSync('ps', ['-o', 'rss=', '-p', String(pid)])) / 1024;
  const before = megabytes();
  let [open, mostOpen, peak] = [0, 0, before];
  const stream = async () => {
    await ask(() => (mostOpen = Math.max(mostOpen, ++open)));
    open--;
  };
  const ended = Promise.all(Array.from({ length: OPEN_STREAMS }, stream));
  while (!(await Promise.race([ended, sleep(250)]))) peak = Math.max(peak, megabytes());
  if (mostOpen < OPEN_STREAMS) throw new Error(`Only ${mostOpen} streams were open at once`);
  printTable('Open streams, each with ten events a second', [
    { 'Open at once': mostOpen, 'Resident before, MB': before, 'Resident at peak, MB': peak },
  ]);
}
