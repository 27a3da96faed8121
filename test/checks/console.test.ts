import { expect, test } from 'vitest';
import { useConsole } from '../console/console.ts';
import { actionTool, readTool } from '../support/upstream.ts';

let admin, page;
const { connect } = useConsole((ready) => ({ admin, page } = ready));

test('each item in the inbox is cleared by one click', async () => {
  const { upstream, name, client } = await connect({ tools: [readTool('look')] });
  upstream.tools = [
    readTool('look', { description: 'Does look, and more.' }),
    actionTool('send'),
    actionTool('wipe'),
  ];
  await admin.post(`/api/connectors/${name}/check`);
  upstream.intercept = (_request, response) => response.writeHead(401).end();
  await admin.post(`/api/connectors/${name}/check`);

  await page.goto('/inbox');
  await page.shows('and more');
  const changed = page.getByRole('article').filter({ hasText: 'Changed tool' });
  expect(await changed.getByRole('heading').innerText()).toBe('look');
  await changed.getByRole('link', { name }).waitFor();
  await page.button('Approve look').click();
  await page.field('Action type of send').selectOption('publishes');
  await page.button('Approve send').click();
  await page.button('Keep blocked: wipe').click();
  upstream.intercept = undefined;
  await page.button('Check again').click();
  await page.shows('Nothing to review');

  expect(await client.toolNames()).toEqual([
    `${name}__look`,
    `${name}__send`,
    'sluice__wait_for_approval',
  ]);
  expect(await admin.get(`/api/connectors/${name}/tools/send`)).toMatchObject({
    action_type: 'publishes',
    approval: 'required',
  });
});
