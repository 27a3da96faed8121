import { fork } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { request } from 'undici';
import { hashTool } from '../../../core/tools/hash.ts';
import { applyOrganization, KEY, keyedAgent } from '../../rules/organization.ts';
import { doorUrl, wireRequest } from '../../support/agent.ts';
import { startSluice } from '../../support/sluice.ts';
import { startEchoServer } from '../echo-server.ts';
import { echoLoad } from '../load.ts';
import { median, printTable, SEED, seededRandom, seededText, timeEach } from '../scenario.ts';
import { seededRules } from '../seeded-rules.ts';

const MIB = 1024 * 1024;
const SECONDS = 4;
const CARD = '4111111111111111';
const SECRET = 'a-token-of-the-connector';
const CRAFTED = { id: 'gaps', action: 'detect', match: { regex: 'a.{0,40}a.{30}c' } };
const TOOL = { name: 'pull', inputSchema: { type: 'object' }, annotations: { readOnlyHint: true } };

const asText = (text) => ({ content: [{ type: 'text', text }] });
const prose = (bytes) => seededText(MIB).repeat(bytes / MIB);
const SHAPES = {
  'One text': (bytes) => asText(prose(bytes)),
  'One text, as events': (bytes) => asText(prose(bytes).replace(/.{80}/g, '$&é\n')),
  Rows: (bytes) => {
    const notes = prose(bytes)
      .match(/.{1,64}/g)
      .slice(0, (bytes / MIB) * 10_000);
    const rows = notes.map((note, id) => ({ id, price: id / 4, note }));
    return { content: [], structuredContent: { rows } };
  },
  'A redaction in each KiB': (bytes) => asText(prose(bytes).replace(/.{1006}/g, `$& ${CARD} `)),
  'Crafted against a pattern': (bytes) => {
    const random = seededRandom();
    return asText(Array.from({ length: bytes }, () => (random() < 0.5 ? 'a' : 'b')).join(''));
  },
};

export default async function neighbour() {
  await using stack = new AsyncDisposableStack();
  const env = { ...process.env, SLUICE_BENCH_SEED: String(SEED) };
  const bulk = stack.adopt(fork(import.meta.filename, { env }), (child) => child.kill());
  const [port] = await once(bulk, 'message');
  const echo = stack.use(await startEchoServer());
  const sluice = stack.use(await startSluice());
  const { admin } = sluice;

  const connector = (id, rules) => ({
    id,
    url: `http://127.0.0.1:${port}/mcp`,
    headers: { Authorization: { secret: 'env/TOKEN' } },
    rules,
    tools: [{ name: 'pull', classification: 'data', schemaHash: hashTool(TOOL) }],
  });
  const organization = {
    rules: seededRules(5),
    connectors: [connector('bulk', []), connector('crafted', [CRAFTED])],
    teams: [{ id: 'bulk', allowance: ['connector:bulk', 'connector:crafted'] }],
    agents: [keyedAgent('puller', 'bulk')],
  };
  await applyOrganization(sluice, organization, { TOKEN: `Bearer ${SECRET}` });
  await admin.addConnector(echo, { name: 'echo', tools: ['echo'] });
  const { key } = await admin.addAgent(['connector:echo']);
  const url = doorUrl(sluice);
  const small = echoLoad({ url, key }, 'echo__echo', seededText(80));
  await small({ atOnce: 4, seconds: 2 });

  const died = once(bulk, 'exit').then(() => 'died');
  const pull = async (task) => {
    bulk.send({ url, key: KEY, ...task });
    const answer = await Promise.race([once(bulk, 'message'), died]);
    if (answer === 'died') throw new Error('A large result was not pulled');
    return answer[0];
  };
  const rows = [];
  const measure = async (shape, mebibytes) => {
    if (shape) await pull({ shape, mebibytes, seconds: 0 });
    const [{ p50, p99 }, large] = await Promise.all([
      small({ atOnce: 4, seconds: SECONDS }),
      shape && pull({ shape, mebibytes, seconds: SECONDS }),
    ]);
    rows.push({
      'The other agent pulls': shape ? `${mebibytes} MiB: ${shape}` : 'Nothing',
      'Small p50, ms': p50,
      'Small p99, ms': p99,
      'Large p50, ms': large ?? '',
      'Peak so far, MB': peakMegabytes(sluice.pid),
      "Helpers' peak, MB": helpersOf(sluice.pid).reduce((sum, pid) => sum + peakMegabytes(pid), 0),
    });
  };
  await measure();
  for (const shape of Object.keys(SHAPES))
    await measure(shape, shape.startsWith('Crafted') ? 1 : 10);
  printTable(`Small calls, 4 at once, beside large results under five rules`, rows);
}

const peakMegabytes = (pid) =>
  (/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1] * 1024) / 1e6;
const helpersOf = (pid) =>
  readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').split(' ').filter(Boolean);

// The large results' server and their agent, apart from the process that times the small calls.
if (import.meta.main) {
  let result, contentType;
  const server = createServer({ keepAliveTimeout: 600_000 }, async (incoming, response) => {
    const { id, method } = await json(incoming);
    const about = { supportedVersions: ['2026-07-28'], capabilities: { tools: {} }, tools: [TOOL] };
    const isCall = method === 'tools/call';
    const [before, after] = isCall && contentType.includes('event') ? ['data: ', '\n\n'] : ['', ''];
    response.setHeader('content-type', isCall ? contentType : 'application/json');
    response.write(`${before}{"jsonrpc":"2.0","id":${id},"result":`);
    response.write(isCall ? result : JSON.stringify(about));
    response.end(`}${after}`);
  });
  server.listen(0, '127.0.0.1', () => process.send(server.address().port));

  let expected;
  process.on('disconnect', () => process.exit());
  process.on('message', async ({ url, key, shape, mebibytes, seconds }) => {
    if (seconds === 0) {
      const text = JSON.stringify(SHAPES[shape](mebibytes * MIB));
      result = Buffer.from(text);
      contentType = shape.endsWith('events') ? 'text/event-stream' : 'application/json';
      expected = Buffer.from(text.slice(1, -1).replaceAll(CARD, '[redacted:rule-5-4]'));
    }
    const name = shape.startsWith('Crafted') ? 'crafted__pull' : 'bulk__pull';
    const call = { method: 'POST', ...wireRequest(key, 'modern', 1, 'tools/call', { name }) };
    const pullOnce = async () => {
      const reply = Buffer.from(await (await request(url, call)).body.arrayBuffer());
      // On a slow machine the crafted text runs out of time.
      if (name === 'crafted__pull' && reply.includes('rule_blocked')) return;
      const at = reply.indexOf('"content"');
      if (!reply.subarray(at, at + expected.length).equals(expected))
        throw new Error(`A wrong reply: ${reply.toString('utf8', 0, 300)}`);
    };
    const times = [];
    const endsAt = performance.now() + seconds * 1000;
    do times.push(...(await timeEach(1, pullOnce)));
    while (performance.now() < endsAt);
    process.send(median(times));
  });
}
