// Set SLUICE_BENCH_TOOLS to a folder of real tool lists to score the search too. Each file is
// <server>.json and holds {"tools": [...]}; test/search/requests-*.txt name the servers and tools.
import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { wireClient } from '../../support/agent.ts';
import { startSluice } from '../../support/sluice.ts';
import { readTool, startUpstream } from '../../support/upstream.ts';
import { median, percentile, printTable, seededRandom, seededText, timeEach } from '../scenario.ts';

const VERBS = ['get', 'list', 'create', 'update', 'delete', 'search'];
const TOOLS_A_SERVER = 500;

export default async function search() {
  await using sluice = await startSluice();
  const folder = process.env.SLUICE_BENCH_TOOLS;
  if (folder) await score(sluice, folder);
  await time(sluice);
}

async function connect({ admin }, name, tools) {
  await using upstream = await startUpstream({ tools });
  await admin.addConnector(upstream, { name, tools: tools.map((tool) => tool.name) });
  return `connector:${name}`;
}

async function clientFor(sluice, grants, fields) {
  return wireClient(sluice, (await sluice.admin.addAgent(grants, fields)).key);
}

async function namesFound(client, query) {
  const { result } = await client.call('sluice__search_tools', { query });
  return result.structuredContent.tools.map(({ name }) => name.replace('__', '/'));
}

async function score(sluice, folder) {
  const grants = [];
  for (const file of readdirSync(folder).filter((name) => name.endsWith('.json'))) {
    const { tools } = JSON.parse(readFileSync(join(folder, file), 'utf8'));
    grants.push(await connect(sluice, basename(file, '.json'), tools));
  }
  const searching = await clientFor(sluice, grants, { tool_search: true });
  const lists = [
    await (await clientFor(sluice, grants)).send('tools/list'),
    await searching.send('tools/list'),
  ];
  const [whole, short] = lists.map(({ text }) => Buffer.byteLength(text));
  printTable('Tool search: the list', [
    {
      Tools: lists[0].result.tools.length,
      'Bytes, all listed': whole,
      'Bytes, with search': short,
      'Cut, %': 100 * (1 - short / whole),
    },
  ]);

  const rows = [];
  for (const set of ['first', 'second', 'blind']) {
    const text = readFileSync(new URL(`../../search/requests-${set}.txt`, import.meta.url), 'utf8');
    const ranks = [];
    for (const line of text.split('\n').filter((one) => /^[^#]/.test(one))) {
      const [query, right] = line.split(' | ');
      const names = await namesFound(searching, query);
      ranks.push(names.findIndex((name) => right.split(' ').includes(name)));
    }
    rows.push({
      Set: set,
      Requests: ranks.length,
      'Right tool first': ranks.filter((rank) => rank === 0).length,
      'In the first five': ranks.filter((rank) => rank >= 0).length,
    });
  }
  printTable('Tool search: model-labelled requests', rows);
}

async function time(sluice) {
  const random = seededRandom();
  const words = seededText(15_000, random).split(' ');
  // Skewed as language is, so that some words are in most tools.
  const word = () => words[Math.floor(words.length ** random()) - 1];
  const tools = [];
  const grants = [];
  const rows = [];
  for (const count of [500, 10_000]) {
    while (tools.length < count) {
      const server = Array.from({ length: TOOLS_A_SERVER }, (_, index) =>
        readTool(`${VERBS[index % VERBS.length]}_${word()}_n${tools.length + index}`, {
          description: Array.from({ length: 40 }, word).join(' '),
        }),
      );
      grants.push(await connect(sluice, `seeded-${grants.length}`, server));
      tools.push(...server);
    }
    const client = await clientFor(sluice, grants, { tool_search: true });
    const searchOnce = async () => {
      const { name, description } = tools[Math.floor(random() * tools.length)];
      const query = `${name.replaceAll('_', ' ')} ${description.split(' ', 5).join(' ')}`;
      if (!(await namesFound(client, query)).some((found) => found.endsWith(`/${name}`)))
        throw new Error(`${name} was not found`);
    };
    const [first, ...later] = await timeEach(101, searchOnce);
    await sluice.admin.addAgent([]);
    const [afterChange] = await timeEach(1, searchOnce);
    rows.push({
      Tools: count,
      'First search, ms': first,
      'p50, ms': median(later),
      'p99, ms': percentile(later, 0.99),
      'After a change, ms': afterChange,
    });
  }
  printTable('Tool search on /mcp, with its record', rows);
}
