import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { request as httpRequest } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { startCluster } from '../../protocol/cluster.ts';
import { doorUrl, ERAS, officialClient, wireRequest } from '../../support/agent.ts';
import { startSluice } from '../../support/sluice.ts';
import { readTool, startUpstream, textResult } from '../../support/upstream.ts';
import { median, printTable, seededText, timeEach } from '../scenario.ts';

const ROUND_TRIPS = 60;
const STREAMS = 5_000;
const AGENTS = 100;

export default async function protocol() {
  await using sluice = await startSluice();
  const cluster = await startCluster(sluice);
  try {
    printTable('A call with one elicitation, median ms', await elicitations(sluice, cluster));
    printTable('Idle streams, in a process of their own', [await idleStreams(sluice, cluster)]);
  } finally {
    await cluster.stop();
  }
}

async function elicitations(sluice, { balancer, settled }) {
  const params = { message: seededText(200), requestedSchema: { type: 'object', properties: {} } };
  const run = async (_, { ask }) => {
    const { form } = await ask({ form: { method: 'elicitation/create', params } });
    return textResult(form.content.note);
  };
  const rows = [];
  for (const kind of ERAS) {
    await using upstream = await startUpstream({ kind, tools: [readTool('ask', { run })] });
    const { name: bridge } = await sluice.admin.addConnector(upstream);
    const { key } = await sluice.admin.addAgent([`connector:${bridge}`]);
    await settled();
    for (const era of ERAS) {
      const through = async (door) => {
        const note = seededText(200);
        await using client = await officialClient(door, key, {
          era,
          bridge,
          capabilities: { elicitation: {} },
        });
        client.setRequestHandler('elicitation/create', () => ({
          action: 'accept',
          content: { note },
        }));
        const times = await timeEach(ROUND_TRIPS, async () => {
          const { content } = await client.callTool({ name: 'ask', arguments: {} });
          if (content[0].text !== note) throw new Error('The answer did not reach the server');
        });
        return median(times);
      };
      rows.push({
        Agent: era,
        Server: kind,
        'One replica': await through(sluice),
        'Answered at the other replica': await through(balancer),
      });
    }
  }
  return rows;
}

async function idleStreams({ admin }, { second, settled }) {
  const tools = Array.from({ length: 50 }, (_, index) =>
    readTool(`tool_${index}`, { description: seededText(300) }),
  );
  await using upstream = await startUpstream({ tools });
  const { name } = await admin.addConnector(upstream);
  const agents = [];
  while (agents.length < AGENTS) agents.push(await admin.addAgent([`connector:${name}`]));
  await settled();

  const residentKib = () => Number(execFileSync('ps', ['-o', 'rss=', '-p', second.pid]));
  const open = async ({ key }) => {
    const filter = { notifications: { toolsListChanged: true } };
    const { headers, body } = wireRequest(key, 'modern', 1, 'subscriptions/listen', filter);
    const request = httpRequest(doorUrl(second), { method: 'POST', headers, agent: false });
    const [response] = await once(request.end(body), 'response');
    const changed = new Promise((resolve) => {
      response.on('data', (chunk) => chunk.includes('list_changed') && resolve());
    });
    return { response: response.on('error', () => {}), changed };
  };

  const before = residentKib();
  const streams = [];
  while (streams.length < STREAMS) streams.push(...(await Promise.all(agents.map(open))));
  await sleep(1_000);
  const grownKib = residentKib() - before;
  const [heardMs] = await timeEach(1, async () => {
    await admin.patch(`/api/connectors/${name}/tools/tool_0`, { state: 'disabled' });
    await Promise.all(streams.map(({ changed }) => changed));
  });
  for (const { response } of streams) response.destroy();
  return {
    Streams: STREAMS,
    Agents: AGENTS,
    'Resident growth, MiB': grownKib / 1024,
    'A stream, KiB': grownKib / STREAMS,
    'Until all hear a change, ms': heardMs,
  };
}
