import { afterAll, expect, test, vi } from 'vitest';
import { useConsole } from '../console/console.ts';
import { wireClient } from '../support/agent.ts';
import { openPage } from '../support/browser.ts';
import { addPerson, PASSWORD, signInPage } from '../support/people.ts';
import { expectSound } from '../support/screen.ts';
import { actionTool, readTool } from '../support/upstream.ts';
import { startIdentityProvider } from './provider.ts';

vi.setConfig({ testTimeout: 240_000 });

let sluice, admin, browser, page;
const { serve } = useConsole((ready) => ({ sluice, admin, browser, page } = ready), {
  env: { SLUICE_TRUSTED_NETWORKS: '127.0.0.1' },
});
const stack = new AsyncDisposableStack();
afterAll(() => stack.disposeAsync());
const tools = () => [readTool('look'), actionTool('send')];
const MARKUP = '<img src=x onerror=alert(1)>';

test('an owner invites a person, who joins, makes a token, and is removed', async () => {
  await admin.addConnector(await serve({ tools: tools() }), { name: 'crm' });
  await admin.post('/api/teams', { id: 'support', name: 'Support', allowance: ['connector:crm'] });
  await page.goto('/people');
  await page.button('Invite').click();
  await page.field('E-mail').fill('guest@example.com');
  await page.field('Add to a team').selectOption('support');
  await page.getByText('More permissions in this team').click();
  await page.getByRole('checkbox', { name: 'Decide approvals' }).filter({ visible: true }).check();
  await expectSound(page, 'invite');
  await page.confirm('Create invitation');
  const link = await page.getByRole('figure', { name: 'link' }).locator('pre').innerText();
  await page.confirm('Done');

  await using guest = await openPage(browser, sluice);
  await guest.goto(link.trim());
  await guest.field('Name').fill(MARKUP);
  await guest.field('Password').fill(PASSWORD);
  await expectSound(guest, 'join');
  await guest.button('Create account').click();
  await guest.shows('Make your first agent');
  await guest.link('Approvals').waitFor();
  await guest.link(MARKUP).click();
  await guest.button('New token').click();
  await guest.field('Name').fill('reports');
  await guest.confirm('Create token');
  await guest.shows('sluice_pat_');
  await expectSound(guest, 'account');

  await page.link(MARKUP).click();
  await page.button('Edit').click();
  await page.field('Role').selectOption('admin');
  await page.confirm('Save');
  await guest.link('People').waitFor();
  await expectSound(page, 'person');
  await page.button('Remove').click();
  await page.confirm('Remove');
  await guest.shows('Sign in to Sluice');
  await guest.goto(link.trim());
  await guest.shows('This link has been used');
  expect(guest.faults).toEqual([]);
});

test('the trail shows who changed what, as text', async () => {
  await page.goto('/trail');
  await page.field('Kind').selectOption('people');
  await page.getByText('Changed a person').click();
  const changes = page.getByRole('list', { name: 'Changes' });
  expect(await changes.locator('del').innerText()).toBe('member');
  expect(await changes.locator('ins').innerText()).toBe('admin');
  await page.link('Clear filters').click();
  for (const summary of ['Added a connector', 'Removed a person'])
    await page.getByText(summary).click();
  await page.shows(MARKUP);
  await expectSound(page, 'trail');
});

test('single sign-on is set up in the console, and signs a person in to their team', async () => {
  const company = stack.use(await startIdentityProvider(sluice));
  const { issuer, client_id, client_secret, label } = company.settings;
  await page.goto('/people');
  await page.link('Single sign-on').click();
  await page.field('Issuer').fill(issuer);
  await page.field('Name on the button').fill(label);
  await page.field('Client ID').fill(client_id);
  await page.field('Client secret').fill(client_secret);
  await page.button('Map a group').click();
  await page.field('Group').fill('help-leads');
  await page.field('Joins').selectOption('support');
  await page.field('As').selectOption('admin');
  await page.button('Check and save').click();
  await page.button('Turn off').waitFor();
  await expectSound(page, 'sso');

  const account = { email: 'lead@example.com', name: 'Team lead', groups: ['help-leads'] };
  company.accounts.lead = { ...account, email_verified: false };
  await using visitor = await openPage(browser, sluice);
  await visitor.goto('/teams/support');
  await visitor.button('Sign in with Example ID').click();
  await visitor.field('User').fill('lead');
  await visitor.button('Continue').click();
  await visitor.shows('has not verified your e-mail address');
  await expectSound(visitor, 'sign-in');

  company.accounts.lead.email_verified = true;
  await visitor.button('Sign in with Example ID').click();
  await visitor.button('Add member').waitFor();
  expect(new URL(visitor.url()).pathname).toBe('/teams/support');
  await visitor.getByRole('list', { name: 'Members' }).getByText('Team admin').waitFor();
  await expectSound(visitor, 'team admin');
  expect(visitor.faults.filter((fault) => !fault.startsWith(`Asked for ${issuer}`))).toEqual([]);
});

test('a member adds a connector of their own, and an agent that uses it', async () => {
  const upstream = await serve({ tools: tools() });
  await using member = await openPage(browser, sluice);
  await signInPage(member, await addPerson(sluice, { team: 'support' }));
  await member.goto('/add-connector');
  await member.field('Address').fill(upstream.url);
  await member.button('Test connection').click();
  await member.field('Name').fill('notes');
  await member.getByRole('checkbox', { name: 'I accept the risk' }).check();
  await member.button('Add connector').click();
  await member.button('Disable send').waitFor();

  await member.goto('/add-agent');
  await member.field('Name').fill('assistant');
  await expect
    .poll(() => member.getByRole('checkbox', { name: 'My personal' }).isChecked())
    .toBe(true);
  await member.button('Create agent').click();
  await member.shows('notes__look');
  await member.goto('/people');
  await member.shows('This page is not open to you');
  expect(member.faults).toEqual([]);
});

test.each(['team_admin', 'member'])('no link leads a %s to anything refused', async (role) => {
  const person = await addPerson(sluice, { role, team: 'support' });
  const agent = {
    name: person.name,
    team: 'support',
    owner: 'me',
    policy: ['*'],
    approval_wait_s: 0,
  };
  await person.admin.addConnector(await serve({ tools: tools() }), { scope: 'personal' });
  await wireClient(sluice, (await person.admin.post('/api/agents', agent)).key).call('crm__send');

  await using tour = await openPage(browser, sluice);
  await signInPage(tour, person);
  const refused = [];
  let reading = 0;
  const isRead = (request) => /\/api\/(?!events)/.test(request.url());
  tour.on('request', (request) => (reading += isRead(request)));
  for (const end of ['requestfinished', 'requestfailed'])
    tour.on(end, (request) => (reading -= isRead(request)));
  tour.on(
    'response',
    (reply) => reply.status() >= 400 && refused.push(`${tour.url()}: ${reply.url()}`),
  );

  await tour.goto('/');
  const found = new Set(['/']);
  for (const path of found) {
    await tour.evaluate(async (href) => {
      const link = Object.assign(document.createElement('a'), { href });
      document.body.append(link);
      link.click();
      link.remove();
    }, path);
    await tour.waitForURL(path);
    await tour.waitForFunction(
      () => document.querySelector('h1') && !document.querySelector('[aria-busy="true"]'),
    );
    await expect.poll(() => reading, { interval: 10 }).toBe(0);
    if (await tour.getByText('not open to you').count()) refused.push(path);
    const links = await tour
      .locator('a[href^="/"]:not([download])')
      .evaluateAll((all) => all.map((a) => a.pathname));
    for (const link of links) found.add(link);
  }
  expect(refused).toEqual([]);
  expect([...found]).toEqual(
    expect.arrayContaining(['/account', '/teams/support', `/agents/${person.name}`]),
  );
  expect([...found].some((path) => path.startsWith('/approvals/'))).toBe(role === 'team_admin');
  expect(tour.faults).toEqual([]);
});
