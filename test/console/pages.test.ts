// Every page in the routes folder, empty and full, and what all pages share.
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { openPage } from '../support/browser.ts';
import { addPerson, signInPage } from '../support/people.ts';
import { expectSound, faultsOnScreen } from '../support/screen.ts';
import { startSluice } from '../support/sluice.ts';
import { fill, LONG } from './company.ts';
import { useConsole } from './console.ts';
import { ROUTES } from './routes.ts';

const A_TOUR = { timeout: 600_000 };
/** The first is gone once there is an owner, and has a test below. The second only redirects. */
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

test('so is the page that creates the owner', async () => {
  await using fresh = await startSluice({ role: 'api' });
  await using visitor = await openPage(browser, fresh);
  await visitor.goto(fresh.setupLink);
  await expectSound(visitor, 'setup');
  expect(visitor.faults).toEqual([]);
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
    expect(member.faults).toEqual([]);
  });

  test.each([
    ['/agents', 'agent-117', 'agent-118'],
    ['/connectors', 'server-42', 'server-199'],
    ['/people', 'person-7@', 'person-8@'],
    ['/rules', 'brief-99', 'secrets'],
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
    await using visitor = await openPage(browser, sluice, {
      storageState: await page.context().storageState(),
    });
    await visitor.goto('/');
    await visitor.shows('Needs attention');
    const bytes = await visitor.evaluate(() =>
      performance
        .getEntriesByType('resource')
        .filter(({ name }) => name.endsWith('.js'))
        .reduce((sum, script) => sum + script.encodedBodySize, 0),
    );
    if (process.env.SLUICE_TEST_SCREENSHOTS) console.log(`First load: ${bytes} bytes`);
    expect(bytes).toBeGreaterThan(0);
    expect(bytes).toBeLessThan(200_000);
  });
});
