// A day in the life of a Sluice: each kind of work comes at its own fixed rate, and is checked.
import { setTimeout as sleep } from 'node:timers/promises';
import { doorUrl, ERAS, officialClient, wireClient, wireRequest } from '../support/agent.ts';
import { never, textOf, waived } from '../support/scene.ts';
import {
  actionTool,
  readTool,
  startUpstream,
  textResult,
  UPSTREAM_KINDS,
} from '../support/upstream.ts';
import { seededRandom, seededText } from './scenario.ts';

const QUESTION = { message: 'Which?', requestedSchema: { type: 'object', properties: {} } };
const echo = ({ text }) => textResult(text);
const TOOLS = [
  readTool('look', { run: echo }),
  readTool('hang', { run: never }),
  readTool('ask', {
    async run(_, { ask, progress }) {
      progress({ progress: 1 });
      const { form } = await ask({ form: { method: 'elicitation/create', params: QUESTION } });
      return echo(form.content);
    },
  }),
  actionTool('note', { run: echo }),
  actionTool('send', { run: echo }),
];
const APPROVED = ['look', 'hang', 'ask', waived('note'), 'send'];

function check(actual, expected) {
  if (actual !== expected) throw new Error(`A wrong reply: ${String(actual).slice(0, 300)}`);
}

async function kindsOfWork(sluice, upstreams) {
  const { admin } = sluice;
  const random = seededRandom();
  const anyOf = (items) => items[Math.floor(random() * items.length)];
  const connect = async (upstream) =>
    (await admin.addConnector(upstream, { tools: APPROVED })).name;
  const servers = await Promise.all(upstreams.map(connect));
  const everything = servers.map((name) => `connector:${name}`);
  const agents = [];
  while (agents.length < 10) agents.push(await admin.addAgent(everything));

  const anyClient = (key = anyOf(agents).key, bridge = anyOf(servers)) =>
    wireClient(sluice, key, { era: anyOf(ERAS), bridge });
  async function echoes(client, tool, length = 200) {
    const text = seededText(length, random);
    const reply = await client.call(tool, { text });
    check(textOf(reply) ?? reply.text, text);
  }
  async function withNewAgent(resources, use) {
    const { name, team, key } = await admin.addAgent(resources);
    await use(key);
    await admin.delete(`/api/agents/${name}`);
    await admin.delete(`/api/teams/${team}`);
  }

  /** Each with the milliseconds from one start to the next. */
  return {
    'A call': [50, () => echoes(anyClient(), 'look')],
    'An action with no approval': [500, () => echoes(anyClient(), 'note')],
    'A call of 200 kB': [2_000, () => echoes(anyClient(), 'look', 200_000)],
    'A call to a made-up tool': [
      500,
      async () => check((await anyClient().call(`tool-${random()}`)).code, 'unknown_tool'),
    ],
    'A made-up key': [
      500,
      async () => check((await anyClient(`key-${random()}`).call('look')).status, 401),
    ],
    'A call that its client leaves': [
      2_000,
      async () => {
        const client = wireClient(sluice, anyOf(agents).key, { bridge: anyOf(servers) });
        const left = client.call('hang', {}, { signal: AbortSignal.timeout(500) });
        check((await left.catch((error) => error)).name, 'TimeoutError');
      },
    ],
    'A session with a list, progress and a question': [
      2_000,
      async () => {
        const options = { era: anyOf(ERAS), capabilities: { elicitation: {} } };
        await using client = await officialClient(sluice, anyOf(agents).key, options);
        const content = { text: seededText(200, random) };
        client.setRequestHandler('elicitation/create', () => ({ action: 'accept', content }));
        await client.listTools();
        const call = { name: `${anyOf(servers)}__ask`, arguments: {} };
        check((await client.callTool(call, { onprogress() {} })).content[0].text, content.text);
      },
    ],
    'A stream, open for 10 s': [
      500,
      async () => {
        const filter = { notifications: { toolsListChanged: true } };
        const request = wireRequest(anyOf(agents).key, 'modern', 1, 'subscriptions/listen', filter);
        const response = await fetch(doorUrl(sluice), { method: 'POST', ...request });
        check(response.status, 200);
        await sleep(10_000);
        await response.body.cancel();
      },
    ],
    'An approval, decided and collected': [
      2_000,
      async () => {
        const client = anyClient();
        const text = seededText(200, random);
        const decision = anyOf(['approve', 'deny']);
        let reply = await client.call('send', { text });
        const { approvalId } = reply;
        await sleep(2_000);
        await admin.decide(approvalId, decision);
        while (reply.code === 'approval_pending')
          reply = await sleep(500).then(() => client.collect(approvalId));
        check(reply.code ?? textOf(reply), decision === 'deny' ? 'approval_denied' : text);
      },
    ],
    'An agent and its team, added, used and removed': [
      10_000,
      () => withNewAgent(everything, (key) => echoes(anyClient(key), 'look')),
    ],
    'A connector, added, used and removed': [
      30_000,
      async () => {
        const name = await connect(anyOf(upstreams));
        await withNewAgent([`connector:${name}`], (key) => echoes(anyClient(key, name), 'look'));
        await admin.delete(`/api/connectors/${name}`);
      },
    ],
    'Charts, requests and metrics read': [
      10_000,
      async () => {
        await admin.get('/api/overview?hours=1');
        await admin.get(`/api/requests?connector=${anyOf(servers)}`);
        const headers = { authorization: `Bearer ${sluice.env.SLUICE_METRICS_TOKEN}` };
        const response = await fetch(`${sluice.url}/metrics`, { headers });
        check((await response.text()).includes('sluice_calls_total'), true);
      },
    ],
  };
}

export async function startMixedLoad(sluice) {
  const upstreams = await Promise.all(
    UPSTREAM_KINDS.map((kind) => startUpstream({ kind, tools: TOOLS, streams: true })),
  );
  for (const { server } of upstreams) server.keepAliveTimeout = 600_000;
  const running = new Set();
  const kinds = Object.entries(await kindsOfWork(sluice, upstreams)).map(([name, [ms, work]]) => {
    const row = { Work: name, 'A second': 1_000 / ms, Started: 0, Right: 0, Failed: 0 };
    const timer = setInterval(() => {
      row.Started++;
      const run = work()
        .then(() => row.Right++)
        .catch((error) => row.Failed++ === 0 && console.error(`${name} failed:`, error))
        .finally(() => running.delete(run));
      running.add(run);
      // These servers keep all that they are sent.
      for (const { requests, calls } of upstreams) requests.length = calls.length = 0;
    }, ms);
    return { row, timer };
  });
  return {
    done: () => kinds.map(({ row }) => row),
    async [Symbol.asyncDispose]() {
      for (const { timer } of kinds) clearInterval(timer);
      await Promise.race([Promise.all(running), sleep(60_000)]);
      await Promise.all(upstreams.map((upstream) => upstream.stop()));
    },
  };
}
