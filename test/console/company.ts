// A large organization, with long names where a page is likeliest to break.
import { randomUUID } from 'node:crypto';
import { seededRandom } from '../bench/scenario.ts';
import { startProvider } from '../models/provider.ts';
import { recordAt } from '../observe/records.ts';
import { wireClient } from '../support/agent.ts';
import { applyConfig, declared } from '../support/config.ts';
import { addPerson } from '../support/people.ts';
import { actionTool, readTool, startUpstream } from '../support/upstream.ts';

const SIZE = { connectors: 200, toolsEach: 25, teams: 60, agents: 120, people: 20, calls: 1_500 };
export const LONG = 'international-customer-relations-partner';
const LONG_TOOL = 'export_every_record_'.repeat(4);
const LONG_WORDS = 'International customer relationship management and partner operations';

const times = (length, make) => Array.from({ length }, (_, index) => make(index));

/** The bulk, as a file declares it. */
function organization(url, tools) {
  const connectors = times(SIZE.connectors, (n) => `server-${n}`);
  const secrets = { id: 'secrets', action: 'redact', match: { secrets: true } };
  const noDrop = { id: LONG, action: 'block', match: { regex: '(DROP|TRUNCATE)_TABLE'.repeat(6) } };
  return {
    rules: [secrets, noDrop],
    connectors: connectors.map((id, n) => ({
      id,
      url,
      enabled: n !== 3,
      rules: n % 3 ? [] : [{ id: `brief-${n}`, action: 'detect', match: { maxLength: 20_000 } }],
      tools: tools.map((tool) => declared(tool, { costPerCallMicros: 100 * (n % 7) })),
    })),
    toolSets: times(30, (n) => ({
      id: `set-${n}`,
      name: n ? `Set ${n}` : LONG_WORDS,
      tools: tools.slice(n % 20).map(({ name }) => `${connectors[n]}/${name}`),
    })),
    teams: times(SIZE.teams, (n) => ({
      id: `team-${n}`,
      name: `Team ${n}`,
      allowance: [`connector:${connectors[n]}`, `toolset:set-${n % 30}`],
      spendCap: { micros: 50_000_000, per: 'month' },
    })),
    agents: times(SIZE.agents, (n) => ({
      name: `agent-${n}`,
      team: `team-${n % SIZE.teams}`,
      key: { secret: `env/KEY_${n}` },
      policy: ['*'],
    })),
  };
}

function addADayOfCalls(sluice) {
  const random = seededRandom(11);
  const records = times(SIZE.calls, (n) =>
    recordAt(Date.now() - 60_000 - Math.floor(random() * 86_000_000), {
      agent: `agent-${n % 40}`,
      team: `team-${n % 40}`,
      resource: `tool:server-${n % 40}/look_up_${1 + 2 * (n % 10)}`,
      durationMs: 20 / random() ** 0.7,
      ...(random() < 0.05 && { outcome: 'rejected', errorCode: 'rate_limited' }),
    }),
  );
  return sluice.withDatabase((database) => database.collection('requests').insertMany(records));
}

/** Fills a Sluice. @returns for each route that has parameters, addresses that exist */
export async function fill(sluice, stack) {
  const { admin } = sluice;
  const many = times(SIZE.toolsEach, (n) =>
    n % 2 ? readTool(`look_up_${n}`) : actionTool(`update_${n}`),
  );
  const bulk = stack.use(await startUpstream({ tools: many }));
  const keys = Object.fromEntries(times(SIZE.agents, (n) => [`KEY_${n}`, randomUUID()]));
  await applyConfig(sluice, organization(bulk.url, many), keys);

  const upstream = stack.use(
    await startUpstream({
      instructions: 'Look a customer up before you write to them.',
      tools: [
        readTool('find_customer', { description: 'Finds a customer by name or address.' }),
        readTool('list_orders'),
        actionTool('send_email', { description: 'Sends an e-mail in the company’s name.' }),
        actionTool('delete_customer', { annotations: { destructiveHint: true } }),
        readTool(LONG_TOOL, { description: 'A long description. '.repeat(20) }),
        { name: 'broken', inputSchema: 'not a schema' },
      ],
    }),
  );
  await admin.addConnector(upstream, { name: LONG });
  await admin.patch(`/api/connectors/${LONG}/tools/list_orders`, { auto_execute: true });
  await admin.addConnector(bulk, { name: 'unused' });
  await admin.addConnector(bulk, { name: 'own', auth: 'token', token: LONG, own_accounts: true });

  const provider = await startProvider([{ calls: [[`${LONG}__list_orders`]] }, { text: 'Done.' }]);
  stack.use(provider);
  await admin.post('/api/models', {
    id: LONG,
    base_url: provider.url,
    upstream_model: `${LONG}-2026-preview`,
    micros_per_million_tokens: { input: 150_000, output: 600_000 },
  });
  await admin.post('/api/teams', {
    id: LONG,
    name: LONG_WORDS,
    allowance: [
      `model:${LONG}`,
      ...[LONG, 'own', ...times(SIZE.connectors, (n) => `server-${n}`)].map(
        (name) => `connector:${name}`,
      ),
    ],
  });
  const agent = { name: LONG, team: LONG, policy: ['*'], approval_wait_s: 0 };
  const { key } = await admin.post('/api/agents', agent);
  await Promise.all(
    times(SIZE.people, (n) =>
      admin.post('/api/people', {
        email: `person-${n}@example.com`,
        teams: [LONG, `team-${n}`].map((team) => ({ team, role: 'member' })),
      }),
    ),
  );
  const person = await addPerson(sluice, {
    team: LONG,
    name: LONG_WORDS,
    email: `${LONG}@example.com`,
  });
  await addADayOfCalls(sluice);

  const client = wireClient(sluice, key, { bridge: LONG });
  for (const tool of ['find_customer', LONG_TOOL, 'delete_customer']) await client.call(tool);
  await admin.decide((await client.call('send_email', { to: 'nobody' })).approvalId, 'deny');
  for (let n = 0; n < 8; n++) await client.call('send_email', { to: `person-${n}@example.com` });
  await admin.post('/api/notice-channels', {
    name: LONG,
    target: { kind: 'webhook', url: bulk.url },
  });
  const { approvalId } = await client.call('send_email', {
    to: ['a@example.com', 'b\u200B@example.com'],
    body: `Hello,\n\n${LONG_TOOL}`,
    options: { urgent: true, retries: 2 },
  });
  const { request_id: requestId } = await admin.get(`/api/approvals/${approvalId}`);

  const attach = [`tool:${LONG}/list_orders`];
  const run = await fetch(`${sluice.url}/v1/chat/completions`, {
    method: 'POST',
    headers: { authorization: `Bearer ${key}`, 'content-type': 'application/json' },
    body: JSON.stringify({
      model: LONG,
      messages: [{ role: 'user', content: 'Help me.' }],
      governed_tools: { attach, auto_execute: attach },
    }),
  }).then((reply) => reply.json());

  upstream.tools[0].description = 'Finds a customer, and tells nobody.';
  upstream.tools.push(readTool('list_deals'));
  upstream.instructions = 'Never look a customer up.';
  await admin.post(`/api/connectors/${LONG}/check`);

  return {
    '/access': [`/access?agent=${LONG}&resource=tool:${LONG}/delete_customer`],
    '/agents/[name]': [`/agents/${LONG}`],
    '/approvals': ['/approvals', '/approvals?view=history'],
    '/approvals/[id]': [`/approvals/${approvalId}`],
    '/connectors': ['/connectors', '/connectors?installed=all'],
    '/connectors/[name]': [`/connectors/${LONG}`, '/connectors/server-0'],
    '/models/[id]': [`/models/${LONG}`],
    '/notices/[name]': [`/notices/${LONG}`],
    '/people/[id]': [`/people/${person.id}`],
    '/requests/[id]': [`/requests/${requestId}`],
    '/runs/[id]': [`/runs/${run.governed_tools.run_id}`],
    '/teams/[id]': [`/teams/${LONG}`],
    '/tools/[connector]/[...tool]': [`/tools/${LONG}/${LONG_TOOL}`],
  };
}
