import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { wireClient } from '../support/agent.ts';
import { addPerson } from '../support/people.ts';
import { startUpstream } from '../support/upstream.ts';
import {
  CONTAINER,
  everyWay,
  npmPackage,
  PNG,
  remote,
  row,
  settled,
  startOnline,
  startRegistry,
  startServers,
} from './registry.ts';

const stack = new AsyncDisposableStack();
let sluice, admin, registry, servers, dockerServers, sources, probes;

beforeAll(async () => {
  servers = stack.use(await startServers());
  dockerServers = stack.use(await startServers());
  registry = stack.use(await startRegistry({ pageSize: 7 }));
  const sse = stack.use(await startUpstream({ kind: 'sse' }));
  const modern = stack.use(await startUpstream({ kind: 'modern' }));
  const { origin } = servers;
  const starred = (name, stargazerCount, fields) =>
    row(name, {
      ...npmPackage(name),
      description: 'Runs SQL on a database.',
      github: {
        stargazerCount,
        license: 'MIT License',
        ownerAvatarUrl: `${registry.origin}/icons/a`,
      },
      repository: { url: `https://code.example.com/${name}` },
      ...fields,
    });

  registry.docker = {
    folders: CONTAINER,
    desk: {
      title: 'Desk',
      remote: {
        url: `${dockerServers.origin}/keyed/desk`,
        headers: { Authorization: 'Bearer ${KEY}' },
      },
      secrets: [{ env: 'KEY' }],
    },
    'linear-remote': { title: 'Tracker', remote: { url: 'https://mcp.linear.app/sse' } },
    curl: { type: 'poci' },
    floating: { image: 'example/floating' },
    broken: 'text',
  };
  registry.rows = [
    ...everyWay(servers),
    starred('minor', 5),
    starred('major', 900),
    starred('café', 40, { ...npmPackage('cafe'), title: 'Café <b>Ledger</b>' }),
    row('slashed', remote(`${origin}/oauth/slashed`)),
    row('circling', remote(`${origin}/circling/away`)),
    row('streaming', remote(sse.url)),
    row('newest', remote(modern.url, { type: 'sse' })),
    row('fallback', { ...remote(`${origin}/absent`), ...npmPackage('fallback') }),
    row('versioned', { version: '1.10.0', ...npmPackage('versioned', { version: '1.10.0' }) }),
    row('versioned', { version: '1.9.0', ...npmPackage('versioned', { version: '1.9.0' }) }),
    row('outdated', { ...npmPackage('outdated'), standing: { isLatest: false } }),
    row('withdrawn', { ...npmPackage('withdrawn'), standing: { status: 'deleted' } }),
    row('notion-mcp-server', npmPackage('notion')),
    row('same-host', remote(`${dockerServers.origin}/open/other`)),
    row('folders', npmPackage('folders')),
    row('same-address', remote(`${origin}/open/free/`)),
    row('dead', remote(`${origin}/absent/dead`)),
    row('redirecting', remote(`${origin}/moved/away`)),
    row('own-app', remote(`${origin}/own-app/crm`)),
    row('image', npmPackage('example/image', { registryType: 'oci' })),
    row('drifting', npmPackage('drifting', { version: 'latest' })),
    row(
      'asking',
      npmPackage('asking', { packageArguments: [{ name: '--dir', isRequired: true }] }),
    ),
    row('empty'),
    row('scripted', remote('javascript:alert(1)')),
    { server: { name: 7 } },
    null,
  ];
  sluice = stack.use(await startOnline(registry));
  admin = sluice.admin;
  sources = await settled(sluice);
  probes = [...servers.requests, ...dockerServers.requests];
});
afterAll(() => stack.disposeAsync());

const search = async (query) =>
  (await admin.get(`/api/catalog?${new URLSearchParams(query)}`)).items;
const find = async (q) => (await search({ q }))[0];
const pathOf = async (q) => `/api/catalog/items/${(await find(q)).id}`;
const install = async (q, body) => admin.request('POST', `${await pathOf(q)}/install`, body);
const counts = ({ left_out }) =>
  Object.fromEntries(left_out.map((each) => [each.reason, each.count]));

describe('the first sync', () => {
  test('finds the simplest way to connect each server', async () => {
    const items = (await search({})).filter(({ source }) => source !== 'official');
    expect(Object.fromEntries(items.map(({ title, ways }) => [title, ways.join()]))).toEqual({
      Signed: 'oauth',
      Slashed: 'oauth',
      Free: 'open',
      Streaming: 'open',
      Newest: 'open',
      Locked: 'token',
      Headed: 'header',
      Desk: 'header',
      Tenanted: 'address',
      Printer: 'package',
      Fallback: 'package',
      Versioned: 'package',
      Minor: 'package',
      Major: 'package',
      'Café <b>Ledger</b>': 'package',
      Folders: 'container',
    });
    const { recipes } = await admin.get(await pathOf('versioned'));
    expect(recipes[0].package).toBe('versioned@1.10.0');
    expect((await admin.get(await pathOf('slashed'))).recipes[0].url).toMatch(/slashed\/$/);
  });

  test('says why each other entry is left out', async () => {
    expect(counts(sources.docker)).toEqual({
      duplicate: 1,
      unsupported_package: 1,
      unpinned: 1,
      invalid: 1,
    });
    expect(counts(sources.registry)).toEqual({
      superseded: 2,
      deleted: 1,
      duplicate: 4,
      down: 3,
      oauth_without_registration: 1,
      unsupported_package: 1,
      unpinned: 1,
      required_argument: 1,
      nothing_to_connect: 1,
      invalid: 3,
    });
    const { items } = await admin.get('/api/catalog/sources/registry/left-out?reason=duplicate');
    expect(items.map(({ detail }) => detail).toSorted()).toEqual([
      'The same as Desk.',
      'The same as Folders.',
      'The same as Notion.',
      'The same as com.example/free.',
    ]);
  });

  test('sends no credential, follows no redirect and registers no client', () => {
    expect(probes.filter(({ headers }) => headers.authorization || headers['x-team'])).toEqual([]);
    const paths = probes.map(({ url }) => url.pathname);
    expect(paths).toContain('/moved/away');
    for (const unasked of ['/open/target', '/open/other', '/register'])
      expect(paths).not.toContain(unasked);
  });
});

describe('browsing', () => {
  test('gives ten sections, with the vendors first and then the most-starred', async () => {
    const { sections } = await admin.get('/api/connectors?per_section=100');
    expect(sections.map(({ title }) => title).join()).toBe(
      'Popular,Productivity,Communication,Sales and CRM,Finance,Data,Development,AI,Monitoring,Security',
    );
    const vendors = sections[0].items.filter(({ source }) => source === 'official');
    expect(vendors.map(({ title }) => title).join()).toBe(
      'Notion,Linear,Atlassian,Asana,GitHub,Sentry,Stripe,PayPal,Square,Supabase,Neon,Canva,Figma,Intercom,monday.com,Webflow,Vercel',
    );
    const data = sections.find(({ id }) => id === 'data').items;
    expect(data.map(({ title, stars }) => stars ?? title)).toEqual([
      'Supabase',
      'Neon',
      900,
      40,
      5,
    ]);
    expect(data[2]).toMatchObject({
      publisher: 'example.com',
      license: 'MIT License',
      repository: 'https://code.example.com/major',
    });
  });

  test('searches parts of words, whatever their case and accents, and pages', async () => {
    expect((await search({ q: ' CAFE edge ' })).map(({ stars }) => stars)).toEqual([40]);
    expect(await search({ q: '.*' })).toEqual([]);
    const first = await admin.get('/api/catalog?q=sql&way=package&limit=2');
    const second = await admin.get(`/api/catalog?q=sql&way=package&cursor=${first.next_cursor}`);
    expect([...first.items, ...second.items].map(({ stars }) => stars)).toEqual([900, 40, 5]);
    expect([first.total, second.next_cursor]).toEqual([3, null]);
  });
});

describe('installing', () => {
  test('a member gets only a personal, remote one, and deleting it takes no grant away', async () => {
    const { admin: member } = await addPerson(sluice);
    const statusOf = async (item, action, body) =>
      (await member.request('POST', `${await pathOf(item)}/${action}`, body)).status;
    const personal = { scope: 'personal', name: 'mine' };
    expect(await statusOf('free', 'install', { scope: 'organization' })).toBe(403);
    expect(await statusOf('printer', 'test', {})).toBe(403);
    expect(await statusOf('printer', 'install', personal)).toBe(403);
    expect(await statusOf('free', 'install', personal)).toBe(201);

    const allowance = ['connector:mine'];
    await admin.post('/api/teams', { id: 'waiting', name: 'Waiting', allowance });
    await member.delete('/api/connectors/mine');
    expect((await admin.get('/api/teams/waiting')).allowance).toEqual(allowance);
  });

  test("a member's install serves their own agents alone, and gets around no admin", async () => {
    const { team, key: teamKey } = await admin.addAgent(['connector:own-key']);
    const [{ admin: member }, { admin: colleague }] = [
      await addPerson(sluice, { team }),
      await addPerson(sluice),
    ];
    const path = await pathOf('locked');
    const form = { scope: 'personal', name: 'own-key', values: { token: 'right-key' } };
    const tryWith = async (fields) =>
      (await member.request('POST', `${path}/install`, { ...form, ...fields })).body;
    expect((await tryWith({ tools: [{ name: 'erase', approval: 'none' }] })).code).toBe(
      'forbidden',
    );
    expect(await tryWith()).toMatchObject({
      token: 'secret://own-key.token',
      eligible_tools: ['look_up'],
    });
    const agent = { name: 'own-key', team, owner: 'me', policy: ['*'] };
    const { key } = await member.post('/api/agents', agent);
    expect(await wireClient(sluice, key).toolNames()).toEqual(['own-key__look_up']);
    expect(await wireClient(sluice, teamKey).toolNames()).toEqual([]);
    expect((await colleague.get(path)).installed_as).toEqual([]);

    await install('locked', { name: 'shared-key', values: form.values });
    expect((await tryWith({ name: 'around' })).code).toBe('host_is_shared');
    await admin.delete('/api/connectors/shared-key');
  });

  test('an open server needs nothing, and approves no destructive tool unasked', async () => {
    const { status, body } = await install('free', {});
    expect([status, body.name, body.eligible_tools]).toEqual([201, 'free', ['look_up']]);
    expect((await install('free', { tools: ['erase'] })).body).toMatchObject({
      name: 'free-2',
      eligible_tools: ['erase'],
    });
    expect((await find('free')).installed_as.toSorted()).toEqual(['free', 'free-2']);
  });

  test('a token is tried first, and then kept in the vault', async () => {
    const tryWith = async (token) =>
      admin.post(`${await pathOf('locked')}/test`, { values: { token } });
    expect((await tryWith('wrong')).error.code).toBe('unauthorized');
    expect((await tryWith('right-key')).tools).toHaveLength(2);
    expect((await install('locked', {})).body.detail).toBe('The value of token must be entered.');

    const { body, text } = await install('locked', { values: { token: ' Bearer right-key\n' } });
    expect(body).toMatchObject({ auth: 'token', token: 'secret://locked.token' });
    expect(text).not.toContain('right-key');
    expect(servers.requests.at(-1).headers.authorization).toBe('Bearer right-key');
  });

  test("a header's variables are filled in, and an optional header is left out", async () => {
    const { body } = await install('headed', { values: { TEAM_KEY: 'right-key' } });
    expect(body.headers).toEqual([
      { name: 'X-Team', value: 'secret://headed.header.x-team', secret: true },
    ]);
    expect(servers.requests.at(-1).headers['x-team']).toBe('Key right-key');
  });

  test('a per-account address keeps its secret part out of the connector', async () => {
    const { body } = await install('tenanted', { values: { tenant: 'a/b', pass: 'hush-hush' } });
    expect(body.url).toBe(`${servers.origin}/open/a%2Fb/{pass}`);
    expect(servers.requests.at(-1).url.pathname).toBe('/open/a%2Fb/hush-hush');
  });

  test('OAuth answers with where to authorize', async () => {
    const url = new URL((await install('signed', {})).body.authorize_url);
    expect(url.origin + url.pathname).toBe(`${servers.origin}/authorize`);
    expect(url.searchParams.get('client_id')).toBe('registered');
    expect((await install('asana', {})).body.detail).toMatch(/OAuth app of your own/);
  });

  test('a package is checked against its fields, and is not stored unless it runs', async () => {
    const values = { PRINTER_KEY: 'hush-hush', PRINTER_TRAY: 'middle' };
    expect((await install('printer', { values })).body.detail).toMatch(/one of upper, lower/);
    const { body } = await install('printer', { values: { PRINTER_KEY: 'hush-hush' } });
    expect(body.code).toBe('no_driver');
  });

  test('a container that needs the host says so, and is not installed', async () => {
    expect((await admin.get(await pathOf('folders'))).recipes[0]).toMatchObject({
      image: CONTAINER.image,
      hosts: ['api.example.com:443'],
      needs_host_folders: true,
      needs_engine_socket: true,
      fields: [
        { name: 'FOLDERS_KEY', secret: true },
        { name: 'folders.paths', required: true },
      ],
    });
    expect((await install('folders', {})).body.code).toBe('needs_host_access');
  });

  test('only an address outside the catalog needs accept_risk', async () => {
    const add = (name, path) =>
      admin.request('POST', '/api/connectors', { name, url: servers.origin + path });
    expect((await add('listed', '/open/free')).status).toBe(201);
    expect((await add('unlisted', '/open/neighbour')).body.code).toBe('risk_not_accepted');
  });
});

describe('icons', () => {
  const icon = (key, headers) =>
    fetch(`${sluice.url}/api/connectors/icon?key=${key}`, {
      headers: { authorization: `Bearer ${sluice.env.SLUICE_ADMIN_TOKEN}`, ...headers },
    });
  const addCustom = (name) =>
    admin.addConnector({ url: `${servers.origin}/open/${name}` }, { name });
  const upload = (name, bytes) =>
    admin.request('PUT', `/api/connectors/${name}/icon`, {
      icon_data: `data:image/png;base64,${Buffer.from(bytes).toString('base64')}`,
    });

  test('are fetched once, however many ask', async () => {
    const keys = (await search({ q: 'sql', way: 'package' })).map((item) => item.icon);
    await Promise.all(keys.map((key) => icon(key)));
    await expect.poll(async () => (await icon(keys[0])).status).toBe(200);
    const reply = await icon(keys[1]);
    expect(reply.headers.get('content-type')).toBe('image/png');
    expect(Buffer.from(await reply.arrayBuffer())).toEqual(PNG);
    expect(registry.requests.filter(({ url }) => url.pathname === '/icons/a')).toHaveLength(1);
    expect((await icon(`${registry.origin}/icons/b`)).status).toBe(404);
  });

  test("an upload is typed by its content, and does not pass to a connector's namesake", async () => {
    await addCustom('drawn');
    expect((await upload('drawn', '<html><svg></svg></html>')).body.detail).toMatch(/PNG, JPEG/);
    expect((await upload('drawn', Buffer.concat([PNG], 65_537))).body.detail).toMatch(/64 KB/);
    expect((await upload('drawn', Buffer.concat([PNG], 65_536))).status).toBe(204);

    await upload('drawn', '\uFEFF<?xml version="1.0"?>\n<!-- drawn -->\n<svg width="1"/>');
    const { headers } = await icon('connector:drawn');
    expect(headers.get('content-type')).toBe('image/svg+xml');
    expect(headers.get('content-security-policy')).toMatch(/^default-src 'none'.*sandbox$/);

    await admin.delete('/api/connectors/drawn');
    await addCustom('drawn');
    expect((await icon('connector:drawn')).status).toBe(204);
  });

  test("a custom connector with no upload gets its domain's icon", async () => {
    await using upstream = await startUpstream({
      intercept: ({ url }, response) => url === '/favicon.ico' && response.end(PNG),
    });
    const { name } = await admin.addConnector(upstream);
    await expect.poll(async () => (await icon(`connector:${name}`)).status).toBe(200);
  });
});
