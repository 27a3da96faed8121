import { wireClient } from '../support/agent.ts';
import { applyConfig, declared } from '../support/config.ts';

/**
 * Declares connectors from a file, which alone can give a tool a price, a limit or a rule.
 * Each is `{ id, upstream, tools: { name: declaration }, ...further fields }`.
 */
export async function applyFile(sluice, connectors, { env, ...rest } = {}) {
  const entries = connectors.map(({ upstream, tools, ...fields }) => ({
    ...fields,
    url: upstream.url,
    tools: upstream.tools.flatMap((tool) =>
      tools[tool.name] ? declared(tool, tools[tool.name]) : [],
    ),
  }));
  await applyConfig(sluice, { ...rest, connectors: entries }, env);
}

/** An agent in a team of its own, on the bridge to one connector. */
export async function addCaller(sluice, connector, { teamCap, ...fields } = {}) {
  const { admin } = sluice;
  const agent = await admin.addAgent([`connector:${connector}`], fields);
  if (teamCap) await admin.patch(`/api/teams/${agent.team}`, { spend_cap: teamCap });
  const on = (process) => wireClient(process, agent.key, { bridge: connector });
  return {
    ...agent,
    ...on(sluice),
    on,
    change: (edit) => admin.patch(`/api/agents/${agent.name}`, edit),
    /** Oldest first. */
    records: async () =>
      (await admin.get(`/api/requests?agent=${agent.name}&limit=1000`)).items.toReversed(),
    /** This month's, as `[the agent's, its team's]`. */
    spent: async () => [
      (await admin.get(`/api/spend/agents/${agent.name}`)).month_micros,
      (await admin.get(`/api/spend/teams/${agent.team}`)).month_micros,
    ],
  };
}

/** How often each of Sluice's codes came back; `ok` counts the replies with none. */
export function tally(replies) {
  const groups = Object.groupBy(replies, (reply) => reply.code ?? 'ok');
  return Object.fromEntries(Object.entries(groups).map(([code, group]) => [code, group.length]));
}

export const atOnce = (count, call) =>
  Promise.all(Array.from({ length: count }, (_, index) => call(index)));

export const monthly = (micros) => ({ micros, per: 'month' });

/** The operations that MongoDB saw on a collection while `work` ran. */
export function operationsOn(sluice, collection, work) {
  return sluice.withDatabase(async (database) => {
    await database.command({ profile: 2 });
    await work();
    await database.command({ profile: 0 });
    const profile = database.collection('system.profile');
    const count = await profile.countDocuments({ ns: `${database.databaseName}.${collection}` });
    await profile.drop();
    return count;
  });
}
