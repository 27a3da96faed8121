import * as fc from 'fast-check';
import { request } from 'undici';
import { afterAll, describe, expect, test, vi } from 'vitest';
import {
  GRANTABLE_PERMISSIONS,
  PERMISSIONS,
  ROLES,
  TEAM_PERMISSIONS,
  TEAM_ROLES,
} from '../../core/people/model.ts';
import { belongsTo, holdsOver, permissionBeyond } from '../../core/people/permissions.ts';
import { uniqueName } from '../support/admin.ts';
import { wireClient } from '../support/agent.ts';
import { declared, saveFile } from '../support/config.ts';
import { addPerson } from '../support/people.ts';
import { sluiceForFile, statesOf } from '../support/scene.ts';
import { actionTool, readTool, startUpstream } from '../support/upstream.ts';

const SLUICE_CONFIG = saveFile({
  teams: [{ id: 'foreign-filed' }],
  connectors: [
    {
      id: 'foreign-filed',
      url: 'http://127.0.0.1:1/mcp',
      team: 'foreign-filed',
      tools: [declared(readTool('look'))],
    },
  ],
  toolSets: [{ id: 'set', name: 'Set', tools: ['foreign-filed/look'] }],
});
// Only 127.0.0.1 counts as public here, so 127.0.0.2 stands for the company's own network.
const sluice = await sluiceForFile({
  env: { SLUICE_CONFIG, SLUICE_TRUSTED_NETWORKS: '127.0.0.1/32' },
});
const { admin } = sluice;
const servers = new AsyncDisposableStack();
afterAll(() => servers.disposeAsync());
const serve = async () =>
  servers.use(await startUpstream({ tools: [readTool('look'), actionTool('send')] }));

const shared = await serve();
await admin.addConnector(shared, { name: 'shared' });
await admin.put('/api/capture', { enabled: true });
for (const id of ['ours', 'foreign-team'])
  await admin.post('/api/teams', { id, name: id, allowance: ['connector:shared'] });

const people = {
  owner: await addPerson(sluice, { role: 'owner' }),
  admin: await addPerson(sluice, { role: 'admin' }),
  team_admin: await addPerson(sluice, { role: 'team_admin', team: 'ours' }),
  member: await addPerson(sluice, { team: 'ours' }),
};
const { member, team_admin: lead } = people;
const stranger = await addPerson(sluice, {
  name: 'foreign-person',
  email: 'foreign@example.com',
  team: 'foreign-team',
});

/** An agent with one finished call and one that waits for approval. */
async function busyAgent(client, name, team, owner) {
  const fields = { name, team, owner, policy: ['*'], approval_wait_s: 0 };
  const { key } = await client.post('/api/agents', fields);
  const { call } = wireClient(sluice, key);
  await call('shared__look', { text: name });
  const { approvalId } = await call('shared__send', { text: name });
  const { items } = await admin.get(`/api/requests?agent=${name}`);
  return { name, call, approvalId, waiting: items[0].id, finished: items[1].id };
}
const own = await busyAgent(member.admin, 'own', 'ours', 'me');
const teams = await busyAgent(lead.admin, 'teams', 'ours');
const foreign = await busyAgent(stranger.admin, 'foreign-agent', 'foreign-team', 'me');
await stranger.admin.addConnector(await serve(), {
  name: 'foreign-personal',
  scope: 'personal',
  auth: 'token',
  token: 'foreign-credential',
});
await admin.addConnector(await serve(), {
  name: 'foreign-own',
  scope: 'team',
  team: 'foreign-team',
});
const foreignToken = await stranger.admin.post('/api/account/tokens', { name: 'foreign-token' });

const { paths } = await admin.get('/api/openapi.json');
const operations = Object.entries(paths).flatMap(([template, methods]) =>
  Object.entries(methods).map(([method, operation]) => ({
    method: method.toUpperCase(),
    template,
    needs: operation['x-permission'],
    isScoped: operation['x-scoped'] === true,
    hasBody: operation.requestBody !== undefined,
  })),
);

/** With a token, which signing out does not end, and without waiting for a stream to end. */
async function sender(person) {
  const { token } = await person.admin.post('/api/account/tokens', { name: 'walk' });
  return async (method, path, body) => {
    const reply = await request(sluice.url + path, {
      method,
      headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
      body: JSON.stringify(body),
    });
    const isStream = reply.headers['content-type']?.includes('event-stream');
    if (isStream) reply.body.on('error', () => {}).destroy();
    return { status: reply.statusCode, text: isStream ? '' : await reply.body.text() };
  };
}
const statusOf = async (person, ...asked) => (await person.admin.request(...asked)).status;
const listed = async (person, path, field = 'name') => {
  const { items, total } = await person.admin.get(path);
  expect(total).toBe(items.length);
  return new Set(items.map((item) => item[field]));
};

describe('every route', () => {
  const OWN = ['agents.manage', 'connectors.manage', 'requests.read'];
  const TEAM = ['team.allowance.manage', 'team.members.manage', 'approvals.decide', ...OWN];
  const OWNERS = ['sign_in.manage', 'requests.content.read'];
  const HELD = {
    owner: { everywhere: PERMISSIONS, somewhere: [] },
    admin: { everywhere: PERMISSIONS.filter((one) => !OWNERS.includes(one)), somewhere: [] },
    team_admin: { everywhere: ['catalog.read'], somewhere: TEAM },
    member: { everywhere: ['catalog.read'], somewhere: OWN },
  };

  test.each(Object.keys(HELD))('lets the %s in exactly where its permission says', async (role) => {
    const send = await sender(people[role]);
    const { everywhere, somewhere } = HELD[role];
    const wrong = [];
    for (const { method, template, needs, isScoped } of operations.filter((one) => one.needs)) {
      const { status, text } = await send(method, template.replace(/\{\w+\}/g, 'absent'));
      const isHeld = ['signed-in', ...everywhere, ...(isScoped ? somewhere : [])].includes(needs);
      const isShutOut = status === 403 && text.includes(`needs the permission ${needs}."`);
      if (isHeld === isShutOut || status === 401 || status === 500)
        wrong.push(`${method} ${template}: ${status} ${text.slice(0, 200)}`);
    }
    expect(wrong).toEqual([]);
  });

  const BODIES = {
    'PUT /api/teams/{id}/allowance': { resources: [] },
    'POST /api/approvals/{id}/decision': { decision: 'deny' },
    'PUT /api/connectors/{name}/icon': {
      icon_data: btoa('<svg xmlns="http://www.w3.org/2000/svg"/>'),
    },
  };
  const { name, approvalId, finished } = foreign;
  const connectors = ['foreign-personal', 'foreign-own'];
  const ids = [name, approvalId, finished, stranger.id, foreignToken.id, 'foreign-team'];

  test.each(['team_admin', 'member'])(
    "shows a %s nothing of another team's, and changes nothing there",
    async (role) => {
      const send = await sender(people[role]);
      const { everywhere, somewhere } = HELD[role];
      const opened = operations.filter(({ needs, isScoped }) =>
        ['signed-in', ...everywhere, ...(isScoped ? somewhere : [])].includes(needs),
      );
      const wrong = [];
      for (const { method, template, hasBody } of opened) {
        const takesId = template.includes('{');
        if (!takesId && method !== 'GET') continue;
        for (const id of takesId ? [...ids, ...connectors] : ['']) {
          const path = template
            .replace(/\{\w+\}/, id)
            .replace('{person}', stranger.id)
            .replace(/\{\w+\}/g, 'look');
          const body = hasBody ? (BODIES[`${method} ${template}`] ?? {}) : undefined;
          const { status, text } = await send(method, path, body);
          if (status < 400 && (takesId || text.includes('foreign')))
            wrong.push(`${method} ${path}`);
        }
      }
      expect(opened.length).toBeGreaterThan(40);
      expect(wrong).toEqual([]);
    },
  );
});

describe('what is listed and counted', () => {
  test.each([
    ['/api/agents', 'name'],
    ['/api/requests', 'agent'],
    ['/api/spend/agents', 'name'],
  ])("at %s is a member's own, or a team admin's team's", async (path, field) => {
    expect(await listed(member, path, field)).toEqual(new Set(['own']));
    expect(await listed(lead, path, field)).toEqual(new Set(['own', 'teams']));
    expect(await listed(member, `${path}?team=foreign-team`, field)).toEqual(new Set());
    expect((await listed(people.admin, path, field)).size).toBe(3);
  });

  test('of teams, approvals and connectors follows the viewer too', async () => {
    expect((await member.admin.get('/api/teams')).items).toMatchObject([
      { id: 'ours', agent_count: 1 },
    ]);
    expect(await listed(member, '/api/spend/teams')).toEqual(new Set());
    expect(await listed(lead, '/api/spend/teams')).toEqual(new Set(['ours']));
    expect(await listed(lead, '/api/approvals', 'agent')).toEqual(new Set(['own', 'teams']));
    expect((await lead.admin.get('/api/connectors')).items).toMatchObject([
      { name: 'shared', eligible_tools: ['look', 'send'], status: null, server: null },
    ]);
    expect(await statusOf(lead, 'GET', '/api/connectors/shared')).toBe(403);
    const explained = await member.admin.get('/api/access?agent=own&resource=shared__send');
    expect(explained).toMatchObject({ verdict: 'approve', rules: null, tool: { state: null } });
    const hidden = '/api/access?agent=own&resource=foreign-personal__look';
    expect(await statusOf(member, 'GET', hidden)).toBe(404);
  });

  test('does not pass to a later agent of the same name', async () => {
    const first = await busyAgent(stranger.admin, 'reused', 'foreign-team', 'me');
    await stranger.admin.delete('/api/agents/reused');
    await member.admin.post('/api/agents', {
      name: 'reused',
      team: 'ours',
      owner: 'me',
      policy: [],
    });
    expect((await member.admin.get('/api/requests?agent=reused')).total).toBe(0);
    expect(await statusOf(member, 'GET', `/api/requests/${first.finished}`)).toBe(404);
    await member.admin.delete('/api/agents/reused');
  });
});

test('a record, its content and its approval each need a permission of their own', async () => {
  const inTeam = (permission) =>
    addPerson(sluice, { teams: [{ team: 'ours', permissions: [permission] }] });
  const reads = (person, { finished, approvalId }) =>
    Promise.all(
      [`requests/${finished}`, `requests/${finished}/content`, `approvals/${approvalId}`].map(
        (path) => statusOf(person, 'GET', `/api/${path}`),
      ),
    );
  const [approver, auditor] = [
    await inTeam('approvals.decide'),
    await inTeam('requests.content.read'),
  ];
  expect(await reads(member, own)).toEqual([200, 403, 403]);
  expect(await reads(people.admin, own)).toEqual([200, 403, 200]);
  expect(await reads(approver, teams)).toEqual([404, 403, 200]);
  expect(await reads(auditor, teams)).toEqual([404, 200, 403]);
  expect(await reads(auditor, foreign)).toEqual([404, 404, 403]);

  expect((await approver.admin.decide(teams.approvalId, 'deny')).status).toBe('denied');
  await expect(approver.admin.decide(foreign.approvalId, 'deny')).rejects.toThrow('404');
});

test("events tell of a viewer's own approvals only", async () => {
  const listen = async ({ cookie }) => {
    const { body } = await request(`${sluice.url}/api/events`, { headers: { cookie } });
    const stream = { heard: '', [Symbol.dispose]: () => body.destroy() };
    body.on('data', (chunk) => (stream.heard += chunk)).on('error', () => {});
    return stream;
  };
  using ofLead = await listen(lead);
  using ofAdmin = await listen(people.admin);
  // Workflows may still be at work on the team's own earlier requests. A leak would show each time.
  let round = 0;
  const heardOfForeignCall = async () => {
    ofLead.heard = ofAdmin.heard = '';
    await foreign.call('shared__send', { text: `again ${++round}` });
    await vi.waitUntil(() => ofAdmin.heard.includes('event: approvals'), 20_000);
    await admin.patch('/api/teams/ours', { name: `Ours ${round}` });
    await vi.waitUntil(() => ofLead.heard.includes('event: organization'), 20_000);
    return ofLead.heard;
  };
  await expect.poll(heardOfForeignCall).not.toContain('event: approvals');
  await own.call('shared__send', { text: 'again' });
  await expect.poll(() => ofLead.heard).toContain('event: approvals');
});

describe('nobody grants more than they hold', () => {
  const invitation = (fields) => ['POST', '/api/people', { email: 'new@example.com', ...fields }];
  const agent = (fields) => [
    'POST',
    '/api/agents',
    { name: 'new', team: 'ours', policy: ['*'], ...fields },
  ];
  const content = ['requests.content.read'];
  const ownerPath = `/api/people/${people.owner.id}`;

  test.each([
    ['admin', 'invite an owner', invitation({ role: 'owner' })],
    ['admin', 'give captured content', invitation({ permissions: content })],
    ['admin', 'give it in a team', invitation({ teams: [{ team: 'ours', permissions: content }] })],
    ['admin', 'promote themselves', ['PATCH', `/api/people/${people.admin.id}`, { role: 'owner' }]],
    ['admin', "take an owner's address", ['PATCH', ownerPath, { email: 'mine@example.com' }]],
    ['admin', "reset an owner's password", ['POST', `${ownerPath}/link`]],
    ['admin', 'remove an owner', ['DELETE', ownerPath]],
    ['admin', "make an owner's agent", agent({ owner: people.owner.id })],
    [
      'team_admin',
      'give captured content',
      ['PUT', `/api/teams/ours/members/${lead.id}`, { permissions: content }],
    ],
    ['team_admin', 'join another team', ['PUT', `/api/teams/foreign-team/members/${lead.id}`, {}]],
    ['team_admin', "make a member's agent", agent({ owner: member.id })],
    ['team_admin', "take a member's key", ['POST', '/api/agents/own/key']],
    ['team_admin', "adopt a member's agent", ['PATCH', '/api/agents/own', { owner: 'me' }]],
    [
      'team_admin',
      'move an agent elsewhere',
      ['PATCH', '/api/agents/teams', { team: 'foreign-team' }],
    ],
    ['team_admin', "lift the team's cap", ['PATCH', '/api/teams/ours', { spend_cap: null }]],
    ['member', "make a team's agent", agent()],
    ['member', 'use another team', agent({ team: 'foreign-team', owner: 'me' })],
    ['member', 'move to another team', ['PATCH', '/api/agents/own', { team: 'foreign-team' }]],
    ['member', 'disown an agent', ['PATCH', '/api/agents/own', { owner: null }]],
  ])('an %s cannot %s', async (role, _, asked) => {
    expect(await statusOf(people[role], ...asked)).toBe(403);
  });

  test('whatever the two hold', async () => {
    const membership = (team) =>
      fc.record({
        team: fc.constant(team),
        role: fc.constantFrom(...TEAM_ROLES),
        permissions: fc.subarray([...TEAM_PERMISSIONS]),
      });
    const standing = fc.record({
      id: fc.constant('someone'),
      role: fc.constantFrom(...ROLES),
      permissions: fc.subarray([...GRANTABLE_PERMISSIONS]),
      teams: fc.tuple(membership('a'), membership('b')).chain((both) => fc.subarray(both)),
    });
    await fc.assert(
      fc.property(standing, standing, (granter, other) => {
        const exceeds = PERMISSIONS.some((permission) =>
          ['a', 'b', 'c'].some(
            (team) =>
              holdsOver(other, permission, { team }) && !holdsOver(granter, permission, { team }),
          ),
        );
        const opensTeam =
          !holdsOver(granter, 'team.members.manage', {}) &&
          other.teams.some(({ team }) => !belongsTo(granter, team));
        return (exceeds || opensTeam) === (permissionBeyond(granter, other) !== undefined);
      }),
      { numRuns: 500 },
    );
  });

  test('a team admin runs their team, and who leaves it loses their agents there', async () => {
    const { email, admin: client } = await addPerson(sluice);
    const path = `/api/teams/ours/members/${email.toUpperCase()}`;
    await lead.admin.put(path, { permissions: ['approvals.decide'] });
    await lead.admin.put('/api/teams/ours/allowance', {
      resources: ['connector:shared', 'model:any'],
    });
    const { call } = await busyAgent(client, uniqueName('leaver'), 'ours', 'me');
    await lead.admin.delete(path);
    expect((await call('shared__look')).status).toBe(401);
    expect((await client.request('GET', '/api/approvals')).status).toBe(403);
  });

  test("a later team of the same id has none of the earlier one's members", async () => {
    await admin.post('/api/teams', { id: 'brief', name: 'Brief' });
    const { id } = await addPerson(sluice, { role: 'team_admin', team: 'brief' });
    await admin.delete('/api/teams/brief');
    expect((await admin.get(`/api/people/${id}`)).teams).toEqual([]);
  });
});

describe("a member's personal connector", async () => {
  const server = await serve();
  const form = { name: 'refused', url: server.url, scope: 'personal', accept_risk: true };
  const inside = server.url.replace('127.0.0.1', '127.0.0.2');
  const stdio = { runner: 'npx', package: 'some-server@1.0.0' };

  test.each([
    [{ scope: 'organization' }, 'shared connector'],
    [{ scope: 'team', team: 'ours' }, 'shared connector'],
    [{ url: undefined, stdio }, 'runs code'],
    [{ url: inside }, 'Only an admin may connect to a loopback address'],
    [{ url: `${shared.url}/elsewhere` }, 'A shared connector already reaches'],
    [{ tools: [{ name: 'send', approval: 'none' }] }, 'waive'],
    [{ tools: [{ name: 'send', classification: 'data' }] }, 'classify'],
    [{ tools: [{ name: 'send', auto_execute: true }] }, 'inside model calls'],
  ])('is refused with %j', async (fields, why) => {
    const { body } = await member.admin.request('POST', '/api/connectors', { ...form, ...fields });
    expect(body.detail).toContain(why);
  });

  test('can be tried only at a public address', async () => {
    const tried = (fields) => member.admin.request('POST', '/api/connectors/test', fields);
    expect((await tried({ url: server.url })).body.ok).toBe(true);
    expect((await tried({ url: inside })).body.error.message).toContain('Only an admin');
    expect((await tried({ stdio })).status).toBe(403);
  });

  test("cannot use someone else's secret, and keeps one from its address in the vault", async () => {
    const reference = 'secret://foreign-personal.token';
    const { name } = await member.admin.addConnector(server, {
      scope: 'personal',
      auth: 'token',
      token: reference,
    });
    expect(server.requests.at(-1).headers.authorization).toBe(`Bearer ${reference}`);
    const secret = 'Zq8Xv2Lm9Tk4Wp7Rb3Nc6Yd1Hf5Gj0Ks';
    const url = `${server.url}/${secret}`;
    const edited = await member.admin.patch(`/api/connectors/${name}`, { url, auth: 'none' });
    expect(JSON.stringify(edited)).not.toContain(secret);
  });

  test("is not used, or kept from deletion, by someone else's agent that names it", async () => {
    await stranger.admin.patch('/api/agents/foreign-agent', { policy: ['connector:named'] });
    await member.admin.patch('/api/agents/own', { policy: [] });
    const added = await member.admin.addConnector(server, { name: 'named', scope: 'personal' });
    expect(added.used_by).toEqual([]);
    await member.admin.delete('/api/connectors/named');
    await member.admin.patch('/api/agents/own', { policy: ['*'] });
  });

  test('serves their agents alone, and its later changes wait for an admin', async () => {
    await member.admin.addConnector(server, { name: 'mine', scope: 'personal', tools: ['look'] });
    const path = '/api/connectors/mine';
    const review = (tool, body) => statusOf(member, 'PATCH', `${path}/tools/${tool}`, body);
    expect((await own.call('mine__look')).result.isError).toBeFalsy();
    expect((await teams.call('mine__look')).code).toBe('unknown_tool');
    expect(await review('send', { state: 'approved' })).toBe(200);
    expect(await review('send', { approval: 'none' })).toBe(403);

    server.tools.splice(0, 1, readTool('look', { description: 'Changed.' }), readTool('later'));
    await member.admin.post(`${path}/check`);
    for (const tool of ['look', 'later']) {
      expect(await review(tool, { state: 'disabled' })).toBe(200);
      expect(await review(tool, { state: 'approved' })).toBe(403);
      expect(await statusOf(member, 'POST', `${path}/review`, { tools: [tool] })).toBe(403);
    }
    expect(await statusOf(member, 'PATCH', path, { instructions_hash: 'any' })).toBe(403);
    expect(await statusOf(member, 'PATCH', path, { url: shared.url })).toBe(409);
    const approved = await people.admin.admin.patch(`${path}/tools/look`, { state: 'approved' });
    expect(statesOf(approved)).toEqual({ later: 'disabled', look: 'matched', send: 'matched' });
    expect((await member.admin.patch(path, { url: inside })).error.message).toContain(
      'Only an admin',
    );
  });
});
