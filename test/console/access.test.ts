import { exec } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { wireClient } from '../support/agent.ts';
import { openPage, OWNER } from '../support/browser.ts';
import { actionTool, readTool } from '../support/upstream.ts';
import { useConsole } from './console.ts';

let sluice, admin, browser, page;
const { connect } = useConsole((ready) => ({ sluice, admin, browser, page } = ready));

const code = (name) => page.getByRole('figure', { name, exact: true }).locator('pre').innerText();

async function signIn(visitor, password = OWNER.password) {
  await visitor.field('E-mail').fill(OWNER.email);
  await visitor.field('Password').fill(password);
  await visitor.button('Sign in').click();
}

test('signing in leads back to the page that was asked for, also when a session ends', async () => {
  await using visitor = await openPage(browser, sluice);
  await visitor.goto('/requests?outcome=failed');
  await signIn(visitor, 'not the password');
  await visitor.getByRole('alert').waitFor();
  await signIn(visitor);
  await visitor.waitForURL('/requests?outcome=failed');
  await visitor.shows('No request matches');

  await visitor.context().clearCookies();
  await visitor.waitForURL(/sign-in/);
  await signIn(visitor);
  await visitor.waitForURL('/requests?outcome=failed');

  await visitor.button('Sign out').click();
  await visitor.waitForURL('/sign-in');
  expect((await visitor.request.get('/api/teams')).status()).toBe(401);

  await visitor.goto('/sign-in?next=//127.0.0.1:1/elsewhere');
  await signIn(visitor);
  await visitor.waitForURL('/');
  expect(visitor.faults).toEqual([]);
});

test('an allowance keeps what the picker does not know, and what someone else added', async () => {
  const { name } = await connect({ tools: [readTool('look'), readTool('peek')] });
  await admin.post('/api/teams', { id: 'ops', name: 'Ops', allowance: ['tool:gone/away'] });
  await page.goto('/teams/ops');
  await page.button(`Tools of ${name}`).click();
  await page.field('peek').check();
  await admin.put('/api/teams/ops/allowance', { resources: ['tool:gone/away', 'model:small'] });
  await page.shows('model:small');
  await page.button('Save allowance').click();
  await page.shows('Saved the allowance');
  expect((await admin.get('/api/teams/ops')).allowance).toEqual([
    'tool:gone/away',
    'model:small',
    `tool:${name}/peek`,
  ]);

  await page.button('Rename').click();
  await page.field('Name').fill('<i>Operations</i>');
  await page.confirm('Rename');
  await page.getByRole('heading', { name: '<i>Operations</i>' }).waitFor();
  await page.button('Delete').click();
  await page.confirm('Delete');
  await page.waitForURL('/teams');
  expect((await admin.request('GET', '/api/teams/ops')).status).toBe(404);
});

test('an agent is made, narrowed, given a new key and revoked', async () => {
  const {
    name,
    agent: { team },
  } = await connect({ tools: [readTool('look'), readTool('peek'), actionTool('send')] });
  await page.goto(`/add-agent?team=${team}`);
  await page.field('Name').fill('Not A Slug');
  await page.getByLabel('Only the connectors').check();
  await page.button(`Tools of ${name}`).click();
  await page.field('look').check();
  await page.field('send').check();
  await page.getByLabel('My personal agent').check();
  await page.button('Create agent').click();
  await page.locator('[aria-invalid="true"]:focus').fill('clerk');
  await page.button('Create agent').click();

  const key = await code('key');
  await page.field('curl').check();
  const { stdout } = await promisify(exec)(`${await code('config')} --noproxy '*'`);
  expect(stdout).toContain(`${name}__look`);
  expect(stdout).not.toContain(`${name}__peek`);
  await page.field('Cursor and others').check();
  expect(JSON.parse(await code('config')).mcpServers.sluice).toMatchObject({
    url: `${sluice.url}/mcp`,
    headers: { Authorization: `Bearer ${key}` },
  });

  await page.link('Done').click();
  await page.button('Edit').click();
  expect(await page.content()).not.toContain(key);
  await admin.patch('/api/agents/clerk', { approval_wait_s: 7 });
  await page.field('Sends outside').selectOption('Never');
  await page.confirm('Save');
  await page.shows('Denied by its authority');
  expect(await admin.get('/api/agents/clerk')).toMatchObject({
    owner: 'owner',
    approval_wait_s: 7,
    policy: [`tool:${name}/look`, `tool:${name}/send`],
  });

  const statusWith = async (anyKey) => (await wireClient(sluice, anyKey).send('tools/list')).status;
  await page.button('Replace key').click();
  await page.confirm('Replace key');
  const newKey = await code('key');
  expect([await statusWith(key), await statusWith(newKey)]).toEqual([401, 200]);

  await page.button('Revoke').click();
  await page.confirm('Revoke');
  await page.waitForURL('/agents');
  expect(await statusWith(newKey)).toBe(401);
});
