// Every page in the routes folder, empty and full, and what all pages share.
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { openPage } from '../support/browser.ts';
import { addPerson, signInPage } from '../support/people.ts';
import { expectSound, faultsOnScreen, linesOnScreen } from '../support/screen.ts';
import { startSluice } from '../support/sluice.ts';
import { fill, LONG } from './company.ts';
import { useConsole } from './console.ts';
import { ROUTES } from './routes.ts';

const A_TOUR = { timeout: 600_000 };
/** The first is gone once there is an owner, and the second redirects. Each has a test below. */
const PAGES = ROUTES.filter((route) => !['/setup', '/finish-authorization'].includes(route));
const PARAMETER = /\[[^\]]+\]/g;

let sluice, browser, page;
const { serve } = useConsole((ready) => ({ sluice, browser, page } = ready));

async function faultsAt(state, paths, axeIn) {
  const faults = [];
  for (const path of paths) {
    await page.goto(path);
    faults.push(...(await faultsOnScreen(page, state + path, axeIn)));
    if (!/. · Sluice$/.test(await page.title())) faults.push(`${path} has no title`);
    if (state === 'full' && (await page.getByText(/^Not found$|could not be loaded/).count()))
      faults.push(`${path} did not load`);
    faults.push(...page.faults.splice(0).map((fault) => `${path}: ${fault}`));
  }
  return faults;
}

test('every page is sound when there is nothing to show', A_TOUR, async () => {
  const paths = PAGES.map((route) => route.replace(PARAMETER, 'nothing'));
  expect(await faultsAt('empty', [...paths, '/no-such-page'], ['dark'])).toEqual([]);
});

test('a list with nothing in it offers no search', async () => {
  for (const noun of ['agents', 'teams', 'models']) {
    await page.goto(`/${noun}`);
    await page.shows(`No ${noun} yet`);
    await expect.poll(() => page.getByRole('searchbox').count()).toBe(0);
  }
  await page.goto('/spend');
  await page.shows('No agents yet');
  expect(await page.getByRole('searchbox').count()).toBe(0);
});

test('the page that creates the owner is sound', async () => {
  await using fresh = await startSluice({ role: 'api' });
  await using visitor = await openPage(browser, fresh);
  await visitor.goto(fresh.setupLink);
  await expectSound(visitor, 'setup');
  await visitor.goto('/setup');
  await visitor.shows('Open the set-up link');
  await expectSound(visitor, 'setup without link');
  expect(visitor.faults).toEqual([]);
});

test('the page that hands an authorization on is sound while it waits', async () => {
  // A browser stays where it is on a 204.
  await page.route('**/api/oauth/callback*', (route) => route.fulfill({ status: 204 }));
  await page.goto('/finish-authorization?state=any', { waitUntil: 'commit' });
  await page.shows('This page moves on by itself.');
  await expectSound(page, 'finish-authorization');
  await page.unrouteAll();
});

describe('in a large organization', () => {
  const stack = new AsyncDisposableStack();
  let samples;
  beforeAll(async () => void (samples = await fill(sluice, stack)), A_TOUR.timeout);
  afterAll(() => stack.disposeAsync());

  test('every page is sound', A_TOUR, async () => {
    const paths = PAGES.flatMap((route) => samples[route] ?? route);
    expect(
      paths.filter((path) => path.includes('[')),
      'Give each of these an address in company.ts',
    ).toEqual([]);
    expect(await faultsAt('full', paths, ['light'])).toEqual([]);
  });

  test('a changed tool and a tested connection are sound', async () => {
    await page.goto(`/connectors/${LONG}`);
    await page.button('Review find_customer').click();
    await expectSound(page, 'changed tool');

    await page.goto('/add-connector');
    await page.field('Address').fill((await serve()).url);
    await page.field('Authentication').selectOption('Headers');
    await page.field('Name of header 1').fill('X-Api-Key');
    await page.field('Value of header 1').fill('a-secret-header');
    await page.button('Test connection').click();
    await page.shows('The server answers');
    await expectSound(page, 'tested connection');
  });

  test('the palette leads to any kind of thing, from the keyboard', async () => {
    await page.goto('/account');
    await page.getByRole('button', { name: 'Go to' }).waitFor();
    for (const [typed, kind, address] of [
      ['single sign', 'Page', '/people/single-sign-on'],
      ['server-19', 'Connector', '/connectors/server-19'],
      ['server-199/look_up_23', 'Tool', '/tools/server-199/look_up_23'],
      ['agent-1', 'Agent', '/agents/agent-1'],
      ['Team 42', 'Team', '/teams/team-42'],
      ['person-7@', 'Person', /\/people\/\w+$/],
    ]) {
      await page.keyboard.press('Control+k');
      await page.getByRole('dialog').getByRole('combobox').fill(typed);
      const first = page.getByRole('dialog').getByRole('option', { selected: true });
      await first.getByText(kind, { exact: true }).waitFor();
      if (kind === 'Connector') await expectSound(page, 'palette');
      await page.keyboard.press('Enter');
      await page.waitForURL(address);
      await page.getByRole('dialog').waitFor({ state: 'detached' });
    }
  });

  /** @returns the queries with which a page reads a list, from now on */
  function readsOf(visitor, path) {
    const queries = [];
    visitor.on('request', (request) => {
      const { pathname, searchParams } = new URL(request.url());
      if (pathname === path) queries.push(Object.fromEntries(searchParams));
    });
    return queries;
  }

  const openAsOwner = async (options) =>
    openPage(browser, sluice, { storageState: await page.context().storageState(), ...options });

  test('the access check reads a few agents, and the tools of one connector', async () => {
    await using visitor = await openAsOwner();
    const [agentReads, toolReads] = ['agents', 'tools'].map((of) => readsOf(visitor, `/api/${of}`));
    await visitor.goto('/access');
    await visitor.field('Agent').click();
    await visitor.shows('20 of 121 agents');
    await expectSound(visitor, 'agent picker');
    await visitor.keyboard.type('nobody');
    await visitor.shows('No agent has that name.');
    await visitor.keyboard.press('Escape');
    expect(await visitor.field('Agent').inputValue()).toBe('');

    // Thirty newer agents have these letters in their names.
    await visitor.keyboard.type('Agent-1');
    await visitor.shows('20 of 31 agents');
    await visitor.getByRole('option', { name: 'agent-1 team-1', selected: true }).waitFor();
    await visitor.keyboard.press('ArrowDown');
    await visitor.keyboard.press('Enter');
    await visitor.waitForURL('/access?agent=agent-10');
    await visitor.field('Connector').selectOption('server-10');
    await visitor.field('Tool').selectOption('look_up_1');
    await visitor.shows('agent-10 can call this tool');
    await visitor.link('See its calls').waitFor();

    expect(new Set(agentReads.map(({ limit }) => limit))).toEqual(new Set(['20']));
    expect(new Set(toolReads.map(({ connector }) => connector))).toEqual(new Set(['server-10']));
    expect(visitor.faults).toEqual([]);
  });

  test('the closest agents come in pages, by a cursor of their own', async () => {
    const closest = '/api/agents?search=agent-1&order=closest&limit=2';
    const { next_cursor: cursor } = await sluice.admin.get(closest);
    const { items } = await sluice.admin.get(`${closest}&cursor=${cursor}`);
    expect(items.map(({ name }) => name)).toEqual(['agent-11', 'agent-12']);
    const { next_cursor: ofNewest } = await sluice.admin.get('/api/agents?limit=2');
    expect((await sluice.admin.request('GET', `${closest}&cursor=${ofNewest}`)).status).toBe(400);
  });

  test('a tool is tried as the agent that is typed, and never as someone else’s own', async () => {
    const member = await addPerson(sluice, { team: 'team-5' });
    const theirs = { name: 'a-personal-agent', team: 'team-5', owner: 'me', policy: ['*'] };
    await member.admin.post('/api/agents', theirs);
    await using visitor = await openAsOwner();
    const reads = readsOf(visitor, '/api/agents');
    await visitor.goto('/tools/server-5/look_up_1');
    const field = visitor.field('As the agent');
    expect(await field.inputValue()).toBe('agent-5');
    await field.click();
    await visitor.getByRole('option', { name: 'agent-0 Not granted' }).waitFor();
    await expectSound(visitor, 'agents to try');
    await field.fill('a-personal');
    await visitor.shows('No agent has that name.');

    await field.fill('agent-65');
    await field.blur();
    await visitor.button('Call tool').click();
    await visitor.field('Outcome').getByText('Succeeded').waitFor();
    expect((await sluice.admin.get('/api/requests?limit=1')).items[0].agent).toBe('agent-65');
    expect(Math.max(...reads.map(({ limit }) => limit))).toBe(20);
    expect(visitor.faults).toEqual([]);
  });

  test('a search of spend covers a team’s agents, and says where nothing matches', async () => {
    await page.goto('/spend?q=team-42');
    await page.link('Team 42').waitFor();
    await page.shows('No tool matches.');
    const agents = page.getByRole('table', { name: 'Spend by agent' }).getByRole('link');
    await expect.poll(() => agents.allInnerTexts()).toEqual(['agent-42', 'agent-102']);
    await expectSound(page, 'spend search');
  });

  test.each([
    ['/requests?outcome=rejected', 'Outcome'],
    ['/overview?period=7d', 'Period'],
    ['/trail?via=console', 'Through'],
  ])('on a phone, the filters of %s are folded and counted', async (path, field) => {
    await using phone = await openAsOwner({ viewport: { width: 375, height: 740 } });
    await phone.goto(path);
    await phone.button('Filters (1)').waitFor();
    expect(await phone.field(field).isVisible()).toBe(false);
    await phone.button('Filters (1)').click();
    expect(path).toContain(`=${await phone.field(field).inputValue()}`);
    expect(await phone.field(field).isVisible()).toBe(true);
  });

  test('a connector names a few of its agents at first', async () => {
    const fields = { team: 'team-7', policy: ['*'] };
    for (let n = 0; n < 10; n++)
      await sluice.admin.post('/api/agents', { name: `more-${n}`, ...fields });
    await page.goto('/connectors/server-7');
    const agents = page.getByRole('main').locator('a[href^="/agents/"]');
    await expect.poll(() => agents.count()).toBe(12);
    await page.button('3 more').click();
    await expect.poll(() => agents.count()).toBe(15);
  });

  test('a tool and a tool set name their agents a part at a time, as people count', async () => {
    const fields = { team: 'team-9', policy: ['*'] };
    const names = Array.from({ length: 110 }, (_, n) => `a-${n}`);
    await Promise.all(names.map((name) => sluice.admin.post('/api/agents', { name, ...fields })));
    await page.goto('/tools/server-9/look_up_23');
    const agents = page.getByRole('list', { name: 'Agents' }).getByRole('link');
    await page.shows('25 of 115');
    await page.button('Show more').click();
    await expect.poll(() => agents.allInnerTexts()).toEqual(names.slice(0, 50));
    await page.field('As the agent').fill('a-109');
    await page.getByRole('option', { name: 'a-109 team-9' }).click();
    await page.shows('The call runs at once.');
    await expectSound(page, 'many agents');

    const { items } = await sluice.admin.get('/api/tool-sets?limit=11');
    expect(items.slice(8).map(({ name }) => name)).toEqual(['Set 8', 'Set 9', 'Set 10']);
    expect(items[9]).toMatchObject({ agents: names.slice(0, 100), agent_count: 114 });
    await page.goto('/tool-sets?q=set-9');
    await page.button('102 more').click();
    await page.shows('and 14 more');
    await expectSound(page, 'many followers');
    const { used_by: users } = await sluice.admin.get('/api/connectors/server-9');
    expect(users.slice(0, 110)).toEqual(names);
  });

  test('an action that nobody approves is not tried before its box is ticked', async () => {
    await sluice.admin.patch(`/api/connectors/${LONG}/tools/send_email`, { approval: 'none' });
    await using visitor = await openAsOwner();
    const verdict = Promise.withResolvers();
    await visitor.route(/send_email\/agents\?search=\w/, async (route) => {
      await verdict.promise;
      await route.continue();
    });
    const tries = readsOf(visitor, `/api/agents/${LONG}/tries`);
    await visitor.goto(`/tools/${LONG}/send_email`);
    await visitor.button('Call tool').click();
    verdict.resolve();
    await visitor.shows('Say first that you mean this action.');
    await visitor.shows('Do this for real.');
    expect(tries).toEqual([]);
  });

  test('on a phone, a long address breaks between its parts', async () => {
    const { url } = await serve();
    const address = `${url}?organization=engineering&workspace=international&environment=production`;
    const { name } = await sluice.admin.addConnector({ url: address }, { name: 'far' });
    await using phone = await openAsOwner({ viewport: { width: 375, height: 740 } });
    await phone.goto(`/connectors/${name}`);
    const lines = await phone.getByText(address, { exact: true }).evaluate(linesOnScreen);
    expect(lines.join('')).toBe(address);
    expect(lines.length).toBeGreaterThan(2);
    expect(lines.join('\n')).not.toMatch(/\w\n\w/);
    await expectSound(phone, 'long address');
  });

  test('a tool that no team has says so', async () => {
    await page.goto('/tools/unused/look_up_1');
    await page.shows('Not enabled in any team.');
  });

  test('a member is offered only what is open to them, and finds the tools', async () => {
    await using member = await openPage(browser, sluice);
    await signInPage(member, await addPerson(sluice, { team: 'team-1' }));
    await member.goto('/');
    await member.getByRole('button', { name: 'Go to' }).click();
    const options = member.getByRole('dialog').getByRole('option');
    await options.getByText('My connections').waitFor();
    expect((await options.allInnerTexts()).join()).not.toMatch(/People|Import|Admin trail/);
    await member.keyboard.type('server-1');
    await options.filter({ hasText: 'Connector' }).first().click();
    await member.button('25 tools of server-1').click();
    await member.link('look_up_1').click();
    await member.shows('tool:server-1/look_up_1');
    // Those that have it are not theirs to see.
    await member.shows('No agent has it.');
    expect(member.faults).toEqual([]);
  });

  test.each([
    ['/agents', 'agent-117', 'agent-118'],
    ['/connectors', 'server-42', 'server-199'],
    ['/people', 'person-7@', 'person-8@'],
    ['/rules', 'brief-99', 'secrets'],
    ['/spend', 'agent-117', 'agent-100'],
    ['/spend', 'TEAM 42', 'Team 10'],
    ['/spend', 'server-42/update_', 'server-0/'],
    ['/teams', 'Team 17', 'Team 59'],
    ['/tool-sets', 'Set 29', 'Set 10'],
  ])('a search of %s can be shared', async (path, wanted, other) => {
    await page.goto(path);
    await page.getByRole('searchbox').pressSequentially(wanted);
    await page.waitForURL((url) => url.searchParams.get('q') === wanted);
    await page.reload();
    await page.shows(wanted);
    expect(await page.getByRole('searchbox').inputValue()).toBe(wanted);
    expect(await page.getByRole('main').getByText(other).count()).toBe(0);
  });

  test('no link, key or step back loses what was typed without asking', async () => {
    await page.goto('/teams');
    await page.link('New team').click();
    await page.field('Name').fill('Half done');
    await page.link('Models').click();
    await page.button('Keep editing').click();
    await page.evaluate(() => history.back());
    await page.shows('Discard your changes?');
    await page.waitForURL('/add-team');
    expect(await page.field('Name').inputValue()).toBe('Half done');
    await page.button('Discard').click();
    await page.waitForURL('/teams');

    await page.link('People').click();
    await page.button('Invite').click();
    await page.keyboard.press('Escape');
    await page.button('Invite').click();
    await page.field('E-mail').fill('half@example.com');
    for (let press = 0; press < 3; press++) await page.keyboard.press('Escape');
    expect(await page.field('E-mail').inputValue()).toBe('half@example.com');
    await page.button('Discard').click();
    await expect.poll(() => page.getByRole('dialog').count()).toBe(0);
  });

  test('the first load is under 200 KB of script, as it is sent', async () => {
    await using visitor = await openAsOwner();
    await visitor.goto('/');
    await visitor.shows('Needs attention');
    const bytes = await visitor.evaluate(() =>
      performance
        .getEntriesByType('resource')
        .filter(({ name }) => name.endsWith('.js'))
        .reduce((sum, script) => sum + script.encodedBodySize, 0),
    );
    console.log(`First load: ${bytes} bytes of script`);
    expect(bytes).toBeGreaterThan(0);
    expect(bytes).toBeLessThan(200_000);
  });
});
