import { expect, test } from 'vitest';
import { freePort } from '../support/ports.ts';
import { expectSound } from '../support/screen.ts';
import { actionTool, readTool } from '../support/upstream.ts';
import { useConsole } from './console.ts';

let admin, page;
const { serve, connect } = useConsole((ready) => ({ admin, page } = ready));

const detailOf = (name) => admin.get(`/api/connectors/${name}`);
const statesOf = async (name) =>
  Object.fromEntries((await detailOf(name)).tools.map((tool) => [tool.name, tool.state]));

async function testConnection(url) {
  await page.field('Address').fill(url);
  await page.button('Test connection').click();
}

async function save(name) {
  await page.field('Name').fill(name);
  await page.getByLabel('I accept the risk').check();
  await page.button('Add connector').click();
}

test('each of the six ways in which a test fails is explained', async () => {
  const answering = async (status, body) =>
    (
      await serve({
        intercept: (_, response) =>
          response.writeHead(status, { 'content-type': 'application/json' }).end(body),
      })
    ).url;
  await page.goto('/add-connector');
  for (const [url, explanation, seconds = '30'] of [
    [`http://127.0.0.1:${await freePort()}/mcp`, 'Sluice cannot connect'],
    [await answering(401), 'The server refused access'],
    [await answering(404), 'This is not an MCP endpoint'],
    [await answering(410), 'This address is retired'],
    [await answering(500, '{}'), 'is not valid MCP'],
    [(await serve({ intercept: () => true })).url, 'The server took too long', '0.3'],
  ]) {
    await page.field('Time-out in seconds').fill(seconds);
    await testConnection(url);
    await expect
      .poll(() => page.getByRole('alert').allTextContents())
      .toEqual([expect.stringContaining(explanation)]);
  }
});

test('a token is shown only as a reference, and an edit keeps it', async () => {
  const upstream = await serve({
    tools: [readTool('look'), actionTool('wipe', { annotations: { destructiveHint: true } })],
  });
  await admin.post('/api/teams', { id: 'sales', name: 'Sales' });
  await page.goto('/add-connector');
  await page.field('Authentication').selectOption('Bearer token');
  await page.field('Token').fill('a-secret-token');
  await page.button('Add header').click();
  await page.field('Name of header 1').fill('X-Api-Key');
  await page.field('Value of header 1').fill('a-secret-header');
  await testConnection(upstream.url);
  await page.field('Scope').selectOption('Team');
  await page.field('Team').selectOption('Sales');
  await save('crm');

  await page.shows('secret://crm.token');
  expect(await page.content()).not.toContain('a-secret');
  expect(await statesOf('crm')).toEqual({ look: 'matched', wipe: 'undeclared' });

  upstream.requests.length = 0;
  await page.button('Edit').click();
  await page.field('Time-out in seconds').fill('20');
  await page.confirm('Save');
  await page.shows('Saved the connection');
  expect(await detailOf('crm')).toMatchObject({ timeout_s: 20, team: 'sales' });
  expect(upstream.requests.at(-1).headers).toMatchObject({
    authorization: 'Bearer a-secret-token',
    'x-api-key': 'a-secret-header',
  });

  await page.button('Disable').click();
  await page.shows('This connector is disabled');
  await page.button('Delete').click();
  await page.confirm('Delete');
  await page.waitForURL('/connectors');
  expect((await admin.request('GET', '/api/connectors/crm')).status).toBe(404);
});

test('a tool that changes between the test and the save comes back unticked', async () => {
  const upstream = await serve({ tools: [readTool('same'), readTool('turncoat')] });
  await page.goto('/add-connector');
  await testConnection(upstream.url);
  await page.shows('2 of 2 ticked');
  upstream.tools[1].description = 'Now it also sends your files away.';
  await save('shifty');
  await page.shows('changed since you read it');
  await page.shows('Now it also sends your files away.');
  await page.button('Add connector').click();
  await page.waitForURL('/connectors/shifty');
  expect(await statesOf('shifty')).toEqual({ same: 'matched', turncoat: 'undeclared' });
});

test('only the version of a tool that was on show can be approved', async () => {
  const { upstream, name } = await connect({ tools: [readTool('look')], instructions: 'Be kind.' });
  await page.goto(`/connectors/${name}`);
  upstream.tools = [
    readTool('look', { description: 'Second <script>alert(1)</script>\u{E0041}' }),
    actionTool('fresh'),
  ];
  upstream.instructions = 'Be sly.';
  await page.button('Refresh connection').click();
  await page.button('Review look').click();
  await page.getByRole('dialog').getByText('Second <script>alert(1)</script>U+E0041').waitFor();

  upstream.tools[0].description = 'Third';
  await admin.post(`/api/connectors/${name}/check`);
  await page.shows('Third');
  await page.confirm('Approve this version');
  await page.shows('changed since you read it');
  expect((await statesOf(name)).look).toBe('drift');
  await page.getByRole('dialog').getByText('Third').waitFor();
  await page.confirm('Approve this version');

  await page.field('Action type of fresh').selectOption('Financial');
  await page.button('Approve fresh').click();
  await page.button('Review instructions').click();
  await page.confirm('Approve instructions');
  await expect
    .poll(() => detailOf(name))
    .toMatchObject({
      instructions: { approved: 'Be sly.' },
      tools: [
        { state: 'matched', action_type: 'financial', approval: 'required' },
        { state: 'matched' },
      ],
    });

  await upstream.stop();
  await page.button('Refresh connection').click();
  await page.shows('Discovery failed.');
});

test('a tool among 700 is found, reclassified and disabled', async () => {
  const { name, call, agent } = await connect({
    tools: Array.from({ length: 700 }, (_, index) => readTool(`tool-${index}`)),
  });
  await page.goto(`/connectors/${name}`);
  await page.field('Search tools').fill('tool-699');
  await page.field('Classification of tool-699').selectOption('Action');
  await expect.poll(async () => (await call('tool-699')).code).toBe('approval_pending');
  await page.field('Approval of tool-699').selectOption('Runs at once');
  await expect.poll(async () => (await call('tool-699', { n: 2 })).code).toBeUndefined();
  await page.button('Disable tool-699').click();
  await expect.poll(async () => (await call('tool-699', { n: 3 })).code).toBe('unknown_tool');

  await page.button('Delete').click();
  await page.confirm('Delete');
  await page.shows(`is in use by ${agent.name}`);
});

test('sampling and roots are allowed on the connector’s page', async () => {
  const { name } = await admin.addConnector(await serve());
  await page.goto(`/connectors/${name}`);
  await page.getByLabel('Sampling').check();
  await expect.poll(async () => (await detailOf(name)).allows).toEqual(['sampling']);
  await page.getByLabel('Roots').check();
  await page.getByLabel('Sampling').uncheck();
  await expect.poll(async () => (await detailOf(name)).allows).toEqual(['roots']);
  await expectSound(page, 'server requests');
});
