// Plays the people around Sluice in a client scenario: an admin connects the suite's server,
// authorizes it and approves its tools, and an agent uses it. Only Sluice speaks to that server.
import { once } from 'node:events';
import { createServer } from 'node:net';
import pLimit from 'p-limit';
import { callBack } from '../oauth/vendor.ts';
import { officialClient } from '../support/agent.ts';

/** The suite wants this one address, and Sluice's own document lies under its public URL. */
const METADATA_DOCUMENT = 'https://conformance-test.local/client-metadata.json';
const MAX_AUTHORIZATIONS = 3;
const SAMPLE_VALUES = { number: 2, integer: 2, boolean: true, string: 'sample' };

const sampleArguments = ({ required = [], properties }) =>
  Object.fromEntries(required.map((name) => [name, SAMPLE_VALUES[properties[name].type]]));

async function actAsAgent(sluice, connector, { toolCalls }) {
  const { key } = await sluice.admin.addAgent([`connector:${connector}`]);
  await using client = await officialClient(sluice, key, {
    bridge: connector,
    capabilities: { elicitation: { form: { applyDefaults: true } } },
  });
  client.setRequestHandler('elicitation/create', () => ({ action: 'accept', content: {} }));

  const { tools } = await client.listTools();
  const calls =
    toolCalls ??
    tools.map(({ name, inputSchema }) => ({ name, arguments: sampleArguments(inputSchema) }));
  for (const call of calls) await client.callTool(call);

  const { prompts, resources } = client.getServerCapabilities();
  if (prompts)
    for (const { name } of (await client.listPrompts()).prompts) await client.getPrompt({ name });
  if (resources)
    for (const { uri } of (await client.listResources()).resources)
      await client.readResource({ uri });
}

async function approveAll({ admin }, connector) {
  const path = `/api/connectors/${connector}`;
  for (const { name, state } of (await admin.get(path)).tools)
    if (state !== 'invalid')
      await admin.patch(`${path}/tools/${name}`, { state: 'approved', approval: 'none' });
}

async function authorize(sluice, authorizeUrl) {
  const consent = await fetch(authorizeUrl, { redirect: 'manual' });
  const back = await callBack(sluice, new URL(consent.headers.get('location')));
  if (!back.location) throw new Error(back.detail);
}

async function play(sluice, { scenario, url, context }) {
  const { admin } = sluice;
  const oauth = {
    client_id: scenario === 'auth/basic-cimd' ? METADATA_DOCUMENT : context.client_id,
    client_secret: context.client_secret,
  };
  const added = await admin.addConnector(
    { url },
    { timeout_s: 120, ...(scenario.startsWith('auth/') && { auth: 'oauth', oauth }) },
  );
  const path = `/api/connectors/${added.name}`;
  let authorizeUrl = added.authorize_url;
  try {
    for (let round = 1; ; round++) {
      if (authorizeUrl) await authorize(sluice, authorizeUrl);
      await approveAll(sluice, added.name);
      const [used] = await Promise.allSettled([actAsAgent(sluice, added.name, context)]);
      const isUnauthorized =
        used.reason?.data?.code === 'upstream_unauthorized' ||
        (await admin.get(path)).status === 'unauthorized';
      if (!isUnauthorized && used.status === 'rejected') throw used.reason;
      if (!isUnauthorized) return;
      if (round === MAX_AUTHORIZATIONS) throw new Error('The connector stays unauthorized.');
      authorizeUrl = (await admin.post(`${path}/authorize`)).authorize_url;
    }
  } finally {
    // The scenario's server stops now, and Sluice need not go on listening for it.
    await admin.patch(path, { enabled: false });
  }
}

/** Takes scenarios from client.mjs, and keeps why each that did not get to its end stopped. */
export async function startDriver(sluice, scenarios) {
  const stopped = {};
  const limit = pLimit(2);
  const server = createServer({ allowHalfOpen: true }, (socket) => {
    socket.on('error', () => {});
    let json = '';
    socket.setEncoding('utf8').on('data', (chunk) => (json += chunk));
    socket.once('end', () => {
      const job = JSON.parse(json);
      if (!scenarios.includes(job.scenario)) return void socket.end();
      limit(() => play(sluice, job))
        .catch((error) => (stopped[job.scenario] = error.message))
        .finally(() => socket.end());
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    command: `${process.execPath} client.mjs ${server.address().port}`,
    stopped,
    [Symbol.dispose]: () => server.close(),
  };
}
