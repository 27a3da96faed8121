import { hash } from '@node-rs/argon2';
import { uniqueName } from '../support/admin.ts';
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

/** Stores a person who has only these permissions. @returns what they sign in with */
export async function addPerson(sluice, permissions) {
  const id = uniqueName('person');
  const [email, password] = [`${id}@example.com`, 'a long enough password'];
  const createdAt = new Date().toISOString();
  const row = { id, name: id, email, permissions, createdAt, passwordHash: await hash(password) };
  await sluice.withDatabase(async (database) => {
    const entries = database.collection('organization');
    const revision = (await entries.findOne({ _id: 'revision' })).revision + 1;
    await entries.insertOne({ _id: `people/${id}`, revision, write: { kind: 'people', id, row } });
    await entries.updateOne({ _id: 'revision' }, { $set: { revision } });
  });
  // Any change makes the process catch up first.
  await sluice.admin.put('/api/capture', await sluice.admin.get('/api/capture'));
  return { email, password };
}

/** @returns how to send admin requests as such a person */
export async function signInWith(sluice, permissions) {
  const headers = { 'content-type': 'application/json', origin: sluice.url };
  const send = (method, path, body) =>
    fetch(sluice.url + path, { method, headers, body: JSON.stringify(body) });
  const session = await send('POST', '/api/session', await addPerson(sluice, permissions));
  headers.cookie = session.headers.getSetCookie()[0].split(';')[0];
  return send;
}
