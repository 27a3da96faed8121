// Checking, applying and replaying an organization's file, as commands, with process start included.
import { hash } from 'node:crypto';
import { stringify } from 'yaml';
import { idFloor } from '../../../core/storage/ids.ts';
import { declared, saveFile } from '../../support/config.ts';
import { startSluice } from '../../support/sluice.ts';
import { readTool, startUpstream } from '../../support/upstream.ts';
import { printTable, seededRandom, seededText, timeEach, withSpread } from '../scenario.ts';

const ROUNDS = 3;
const TOOLS_EACH = 500;
const RECORDS_PER_TOOL = 40;
const WEEK_MS = 7 * 86_400_000;

export default async function config() {
  const rows = [];
  for (const toolCount of [50, 5_000]) rows.push(await measure(toolCount));
  printTable(`Organization file: milliseconds, median and range of ${ROUNDS} runs`, rows);
}

async function measure(toolCount) {
  const random = seededRandom();
  const tools = Array.from({ length: Math.min(toolCount, TOOLS_EACH) }, (_, index) =>
    readTool(`tool-${index}`, { description: seededText(200, random) }),
  );
  await using upstream = await startUpstream({ tools });
  await using sluice = await startSluice({ env: { KEY: hash('sha256', String(random())) } });
  const ids = Array.from({ length: toolCount / tools.length }, (_, index) => `server-${index}`);
  const priced = (costPerCallMicros) =>
    saveFile(
      stringify({
        connectors: ids.map((id) => ({
          id,
          url: upstream.url,
          tools: tools.map((tool) => declared(tool, { costPerCallMicros })),
        })),
        teams: [{ id: 'team', allowance: ids.map((id) => `connector:${id}`) }],
        agents: [{ name: 'agent', team: 'team', key: { secret: 'env/KEY' }, policy: ['*'] }],
      }),
    );
  const files = Array.from({ length: ROUNDS }, (_, round) => priced(round));
  const time = async (argsOf, expected) =>
    withSpread(
      await timeEach(ROUNDS, async (round) => {
        const { code, stdout, stderr } = await sluice.command(argsOf(files[round]));
        if (code !== 0 || !stdout.includes(expected)) throw new Error(stdout + stderr);
      }),
    );

  const records = toolCount * RECORDS_PER_TOOL;
  const pick = (items) => items[Math.floor(random() * items.length)];
  await sluice.withDatabase((database) =>
    database.collection('requests').insertMany(
      Array.from({ length: records }, (_, index) => {
        const at = new Date(Date.now() - random() * 0.99 * WEEK_MS);
        const _id = idFloor(at.getTime()) + index.toString(16).padStart(12, '0');
        const resource = `tool:${pick(ids)}/${pick(tools).name}`;
        return { _id, at, agent: 'agent', team: 'team', resource, outcome: 'succeeded' };
      }),
    ),
  );
  return {
    tools: toolCount,
    'config:check': await time((file) => ['config:check', file], 'is valid'),
    'config:apply, every tool changed': await time((file) => ['config:apply', file], 'Applied'),
    'config:export': await time(() => ['config:export'], 'schemaHash'),
    preflight: await time((file) => ['preflight', file], 'ended with 0 warnings'),
    records,
    '--against 7d': await time(
      (file) => ['preflight', file, '--against', '7d'],
      `Held ${records.toLocaleString('en')} calls`,
    ),
  };
}
