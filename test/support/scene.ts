import { afterAll } from 'vitest';
import { wireClient } from './agent.ts';
import { startSluice } from './sluice.ts';
import { actionTool, readTool, startUpstream } from './upstream.ts';

/** One Sluice for all the tests of a file. Await it at the top level. */
export async function sluiceForFile(options) {
  const sluice = await startSluice(options);
  afterAll(() => sluice.stop());
  return sluice;
}

/**
 * A server, its connector, and an agent that is granted all of it. `connector` and `agent` are
 * further fields for the admin API; the other options are the server's.
 */
export async function setScene(sluice, { connector, agent: agentFields, era, ...server } = {}) {
  const { admin } = sluice;
  const upstream = await startUpstream({
    tools: [readTool('look'), actionTool('send')],
    ...server,
  });
  const { name } = await admin.addConnector(upstream, connector);
  const agent = await admin.addAgent([`connector:${name}`], agentFields);
  const path = `/api/connectors/${name}`;
  const approval = (id) => admin.get(`/api/approvals/${id}`);

  return {
    upstream,
    name,
    path,
    agent,
    /** On the bridge, where tools go by their own names. */
    client: wireClient(sluice, agent.key, { era, bridge: name }),
    /** On `/mcp`. */
    mcp: wireClient(sluice, agent.key, { era }),
    check: () => admin.post(`${path}/check`),
    review: (tool, body) => admin.patch(`${path}/tools/${encodeURIComponent(tool)}`, body),
    /** Oldest first. */
    records: async () =>
      (await admin.get(`/api/requests?agent=${agent.name}&limit=1000`)).items.toReversed(),
    approvals: async () =>
      (await admin.get(`/api/approvals?agent=${agent.name}`)).items.toReversed(),
    approval,
    statusOf: async (id) => (await approval(id)).status,
    [Symbol.asyncDispose]: () => upstream.stop(),
  };
}

/** For `connector.tools`: approves an action that then runs without asking anybody. */
export const waived = (name) => ({ name, approval: 'none' });

export const never = () => new Promise(() => {});

export const textOf = (reply) => reply.result?.content[0].text;

export const statesOf = (connector) =>
  Object.fromEntries(connector.tools.map((tool) => [tool.name, tool.state]));
