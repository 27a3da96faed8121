import { expect, test } from 'vitest';
import { useConsole } from '../console/console.ts';
import { expectSound } from '../support/screen.ts';
import { startProvider } from './provider.ts';
import { PRICES, PROVIDER_KEY, setModelScene, WAYS } from './scene.ts';

let sluice, admin, page;
const { connect } = useConsole((ready) => ({ sluice, admin, page } = ready));

test('an admin adds, tests, edits and grants a model', { timeout: 180_000 }, async () => {
  const refusal = { status: 401, body: { error: { message: `Wrong key: ${PROVIDER_KEY}` } } };
  await using provider = await startProvider([refusal, { text: 'OK' }]);
  const { agent, name: connector } = await connect();
  await page.goto('/models');
  await page.shows('No models yet');
  await page.link('Add model').click();
  await page.field('Name').fill('small');
  await page.field('Base address').fill(provider.url);
  await page.field('Provider’s model name').fill('real-name');
  await page.field('API key').fill(PROVIDER_KEY);
  await page.button('Test model').click();
  await page.shows('Wrong key: [secret]');
  await page.button('Test model').click();
  await page.shows('The model answers');
  await expectSound(page, 'add model');
  await page.button('Add model').click();

  await page.button('Edit').click();
  await page.field('Input price in $').fill('0.15');
  await page.field('Output price in $').fill('0.6');
  await page.confirm('Save');
  await page.shows('$0.15 in, $0.60 out');
  await page.shows(`baseURL: "${sluice.url}/v1"`);
  await expectSound(page, 'model');
  expect(await admin.get('/api/models/small')).toMatchObject({
    has_api_key: true,
    micros_per_million_tokens: { input: 150_000, output: 600_000 },
  });

  await page.goto(`/access?agent=${agent.name}&resource=model:small`);
  await page.shows("Add model:small to the allowance on the team's page.");
  await expectSound(page, 'access to a model');

  await page.goto(`/teams/${agent.team}`);
  await page.field('small').check();
  await page.button('Save allowance').click();
  await page.shows('Saved the allowance.');
  await page.goto(`/agents/${agent.name}`);
  await page.button('Edit').click();
  await page.getByLabel('Only the').check();
  await page.field('small').check();
  await page.getByLabel('List a search').check();
  await page.confirm('Save');
  await page.shows('Saved the agent.');
  expect(await admin.get(`/api/agents/${agent.name}`)).toMatchObject({
    policy: ['model:small'],
    tool_search: true,
  });

  await page.goto(`/connectors/${connector}`);
  await page.field('May run inside model calls: echo').check();
  const tool = () => admin.get(`/api/connectors/${connector}/tools/echo`);
  await expect.poll(tool).toMatchObject({ auto_execute: true });
  await expectSound(page, 'auto execute');
  await page.goto('/models');
  await expectSound(page, 'models');
});

test('Requests leads to a run, as one timeline', { timeout: 180_000 }, async () => {
  const model = { micros_per_million_tokens: PRICES };
  await using scene = await setModelScene(sluice, WAYS[0], { model });
  const { look, send } = scene.names;
  scene.script({ calls: [[look], [look, 'not JSON']] }, { calls: [[send]] });
  await scene.run();

  await page.goto('/requests');
  await expectSound(page, 'requests of a run');
  await page.link('Run, round 1').first().click();
  await page.shows('It waits for a person');
  await page.shows('200 in, 20 out');
  expect(
    await page.getByRole('list', { name: 'Timeline' }).getByRole('link').allInnerTexts(),
  ).toEqual([
    'Round 1',
    `${scene.connector}/look`,
    `${scene.connector}/look`,
    'Round 2',
    `${scene.connector}/send`,
  ]);
  await expectSound(page, 'run');
});
