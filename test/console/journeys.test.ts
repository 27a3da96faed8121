// Each kind of user goes from their question to its answer, by what is on the screen.
import { expect, test } from 'vitest';
import { officialClient, wireClient } from '../support/agent.ts';
import { openPage } from '../support/browser.ts';
import { saveFile } from '../support/config.ts';
import { addPerson, signInPage } from '../support/people.ts';
import { waived } from '../support/scene.ts';
import { expectSound } from '../support/screen.ts';
import { actionTool, readTool } from '../support/upstream.ts';
import { useConsole } from './console.ts';

const SLOW = { timeout: 240_000 };
const SLUICE_CONFIG = saveFile({
  rules: [{ id: 'no-export', action: 'block', match: { regex: 'export all' } }],
});

let sluice, admin, browser, page;
const { connect, serve } = useConsole((ready) => ({ sluice, admin, browser, page } = ready), {
  env: { SLUICE_CONFIG },
});

async function visitAs(person) {
  const visitor = await openPage(browser, sluice);
  await signInPage(visitor, person);
  return visitor;
}

test('a newcomer is led to a first call by their own client', SLOW, async () => {
  const upstream = await serve();
  await page.goto('/');
  await page.shows('0 of 3 steps done');
  await page.link('Add connector').click();
  await page.field('Address').fill(upstream.url);
  await page.button('Test connection').click();
  await page.field('Name').fill('first');
  await page.getByLabel('I accept the risk').check();
  await page.button('Add connector').click();

  await page.link('make an agent for your client').click();
  await page.shows('may use the approved tools of first');
  await expectSound(page, 'first agent');
  await page.field('Name').fill('My editor');
  await page.button('Make agent').click();
  await page.shows('Ask your client to use first__echo');
  await expectSound(page, 'first call');
  const key = await page.getByRole('figure', { name: 'key', exact: true }).innerText();

  // Neither a try from the console nor a refusal ticks the last step.
  await admin.post('/api/agents/my-editor/tries', { connector: 'first', tool: 'echo' });
  await using client = await officialClient(sluice, key.trim());
  await expect(client.callTool({ name: 'echo' })).rejects.toThrow(/Check the name/);
  await page.shows('A call arrived, and did not succeed');
  await page.shows('2 of 3 steps done');

  await client.callTool({ name: 'first__echo', arguments: {} });
  await page.link('here is its record').click();
  await page.getByRole('heading', { name: 'first/echo' }).waitFor();
  expect(await page.getByText('Tried by').count()).toBe(0);
});

test('an admin tries a tool as an agent, in a form and as JSON', SLOW, async () => {
  const inputSchema = {
    type: 'object',
    properties: {
      note: { type: 'string', description: 'Shown to <b>nobody</b>.' },
      id: { type: 'integer', description: 'The customer’s number.' },
      detail: { enum: ['brief', 'full'], default: 'brief' },
      fields: { type: 'array' },
    },
    required: ['id'],
  };
  const { name, agent, upstream } = await connect({ tools: [readTool('find', { inputSchema })] });
  const outsider = await admin.addAgent([]);
  const outcome = (text) => page.field('Outcome').getByText(text).first().waitFor();
  const call = () => page.button('Call tool').click();

  await page.goto(`/tools/${name}/find`);
  await page.field('id').fill('1,200');
  await call();
  await page.shows('Write a number');
  await page.field('id').fill('9007199254740993');
  await page.field('detail').selectOption('full');
  await page.field('fields').fill('["name"]');
  await call();
  await outcome('"id": 9007199254740993');
  expect(JSON.stringify(upstream.calls.map((sent) => sent.arguments))).toBe(
    '[{"id":9007199254740993,"detail":"full","fields":["name"]}]',
  );
  await expectSound(page, 'tried tool');

  await page.button('Edit as JSON').click();
  const json = page.field('JSON');
  expect(await json.inputValue()).toContain('9007199254740993');
  await json.fill('{"id": 1, "unlisted": "export all"}');
  await page.button('Edit as a form').click();
  await page.shows('so it stays JSON');
  await call();
  await outcome('Rule no-export blocked the arguments.');
  await page.field('As the agent').fill(outsider.name);
  await page.getByRole('option', { name: `${outsider.name} Not granted` }).click();
  await call();
  await outcome("not in the team's allowance");
  await expectSound(page, 'refused try');
  expect(upstream.calls).toHaveLength(1);

  await page.link('Open request').click();
  await page.shows('Tried by');
  const { items } = await admin.get(`/api/requests?agent=${agent.name}`);
  expect(items.map((one) => `${one.tried_by_name} ${one.rule}`)).toEqual([
    'Owner no-export',
    'Owner null',
  ]);
});

test('a tried action runs only once it is meant, or approved by someone else', SLOW, async () => {
  const upstream = await serve({ tools: [actionTool('send'), actionTool('wipe')] });
  const { name } = await admin.addConnector(upstream, { tools: ['send', waived('wipe')] });
  const agent = await admin.addAgent([`connector:${name}`], { approval_wait_s: 600 });
  const colleague = await addPerson(sluice, { role: 'team_admin', team: agent.team });

  await page.goto(`/tools/${name}/wipe`);
  await page.button('Call tool').click();
  await page.getByLabel('Do this for real').check();
  await page.button('Call tool').click();
  await page.field('Outcome').getByText('Succeeded').waitFor();
  expect(upstream.calls).toHaveLength(1);

  await page.goto(`/tools/${name}/send`);
  await page.button('Call tool').click();
  await page.link('Open approval').click();
  await page.shows('You tried this call yourself');
  expect(await page.button('Approve').isDisabled()).toBe(true);
  await page.goBack();
  await page.shows('The tool has not run yet');
  await colleague.admin.decide(new URL(page.url()).searchParams.get('approval'), 'approve');
  await page.field('Outcome').getByText('Succeeded').waitFor();
  expect(upstream.calls.map((sent) => sent.name)).toEqual(['wipe', 'send']);
});

test('an approver clears 30 requests, one key for each', SLOW, async () => {
  const { call, upstream, agent } = await connect({ tools: [actionTool('send_invoice')] });
  const orders = Array.from({ length: 30 }, (_, index) => `order-${100 + index}`);
  for (const order of orders) await call('send_invoice', { order, to: 'accounts@example.com' });

  // Each request ignores keys for its first half second, which the page's clock skips.
  await using desk = await openPage(browser, sluice, {
    storageState: await page.context().storageState(),
  });
  await desk.clock.install();
  await desk.goto('/approvals');
  await desk.shows('order-128 · accounts@example.com');
  const card = desk.getByRole('article');
  await card.getByText(`${agent.name} wants to call send_invoice`).waitFor();
  await card.getByText('It can send something out of the company.').waitFor();
  await expectSound(desk, 'thirty approvals');

  const isWanted = (order) => !order.endsWith('7');
  for (const order of orders.toReversed()) {
    await card.getByText(order).waitFor();
    await desk.clock.runFor(500);
    await card.getByRole('button', { name: 'Deny', disabled: false }).waitFor();
    await desk.keyboard.press(isWanted(order) ? 'a' : 'd');
  }
  await desk.shows('Nothing is waiting');
  const wanted = orders.filter(isWanted);
  await expect.poll(() => upstream.calls.length, { timeout: 120_000 }).toBe(wanted.length);
  expect(new Set(upstream.calls.map((sent) => sent.arguments.order))).toEqual(new Set(wanted));
  expect(desk.faults).toEqual([]);
});

test('a developer goes from a refusal to its cause, and to whom to ask', SLOW, async () => {
  const { name, agent, call } = await connect({ tools: [readTool('look')] });
  const lead = await addPerson(sluice, { role: 'team_admin', team: agent.team });
  const developer = await addPerson(sluice, { team: agent.team });
  const fields = { name: 'laptop', team: agent.team, owner: 'me', policy: [] };
  const { key } = await developer.admin.post('/api/agents', fields);
  await using screen = await visitAs(developer);

  const { error } = await wireClient(sluice, key).call(`${name}__look`);
  expect(error.message).toContain("ask its team's admin");
  await screen.goto(error.data.help.url);
  await screen.link(`${name}/look`).click();
  await screen.shows('Not one of this agent’s tools');
  expect(await screen.link(lead.name).getAttribute('href')).toMatch(`mailto:${lead.email}?`);
  await expectSound(screen, 'refused request');
  await screen.link('Explain access').click();
  await screen.shows(/policy/i);

  // The team's own agent is not theirs to read, so they pass the link on.
  const { url } = (await call('look', { text: 'export all' })).error.data.help;
  await screen.goto(url);
  await screen.shows('send this page’s address');
  await page.goto(url);
  await page.link(`${name}/look`).click();
  await page.shows('Rule no-export blocked the arguments.');
  await page.link('See the rules').waitFor();
  const fact = (label) => page.locator(`dt:text-is("${label}") + dd`).innerText();
  expect([await fact('Rule'), await fact('Rule action')]).toEqual(['no-export', 'block']);
  expect(screen.faults).toEqual([]);
});

test('a refusal says in plain words that a tool is new, or has changed', async () => {
  const { upstream, name, call } = await connect({ tools: [readTool('look')] });
  upstream.tools = [readTool('look', { description: 'Does more.' }), readTool('peek')];
  await admin.post(`/api/connectors/${name}/check`);
  for (const [tool, words] of [
    ['peek', 'Nobody has approved this tool.'],
    ['look', 'The tool changed after it was approved.'],
  ]) {
    await page.goto((await call(tool)).error.data.help.url);
    await page.link(`${name}/${tool}`).click();
    await page.shows(words);
  }
});

test('an operator sees a failing connector and its cause before anybody calls it', async () => {
  const { name, upstream } = await connect();
  await upstream.stop();
  const { error } = await admin.post(`/api/connectors/${name}/check`);

  await page.goto('/overview');
  const failing = page.getByRole('region', { name: 'Failing now' });
  await failing.getByText(error.message).waitFor();
  await failing.getByRole('link', { name }).click();
  await page.shows('Sluice cannot connect');
});
