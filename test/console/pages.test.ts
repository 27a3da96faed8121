import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { openPage } from '../support/browser.ts';
import { faultsOnScreen } from '../support/screen.ts';
import { actionTool, readTool } from '../support/upstream.ts';
import { useConsole } from './console.ts';

let sluice, admin, browser, page;
const { connect } = useConsole((ready) => ({ sluice, admin, browser, page } = ready));

const LISTS = [
  '/',
  '/approvals',
  '/approvals?view=history',
  '/inbox',
  '/connectors',
  '/teams',
  '/agents',
  '/requests',
];
const FORMS = ['/add-connector', '/add-team', '/add-agent'];

async function faultsAt(state, paths) {
  const faults = [];
  for (const path of paths) {
    await page.goto(path);
    faults.push(...(await faultsOnScreen(page, state + path)));
  }
  return faults;
}

test('empty pages are accessible and fit the screen', { timeout: 180_000 }, async () => {
  expect(
    await faultsAt('empty', [...LISTS, '/spend', '/sign-in', '/no-such-page', '/agents/nobody']),
  ).toEqual([]);
});

test(
  'filled pages and dialogs are accessible and fit the screen',
  { timeout: 180_000 },
  async () => {
    const long = 'export_every_record_'.repeat(4);
    const { upstream, name, agent, call } = await connect({
      instructions: 'Look a customer up before you write to them.',
      tools: [
        readTool('find_customer', { description: 'Finds a customer by name or address.' }),
        actionTool('send_email', { description: 'Sends an e-mail in the company’s name.' }),
        actionTool('delete_customer', { annotations: { destructiveHint: true } }),
        readTool(long, { description: 'A long description. '.repeat(20) }),
        { name: 'broken', inputSchema: 'not a schema' },
      ],
    });
    await call('find_customer');
    await call(long);
    await call('delete_customer');
    await admin.decide((await call('send_email', { to: 'nobody' })).approvalId, 'deny');
    await call('send_email', { to: 'somebody' });
    const { approvalId } = await call('send_email', {
      to: ['a@example.com', 'b\u200B@example.com'],
      body: `Hello,\n\n${long}`,
      options: { urgent: true, retries: 2 },
    });
    const { request_id } = await admin.get(`/api/approvals/${approvalId}`);
    upstream.tools[0].description = 'Finds a customer, and tells nobody.';
    upstream.tools.push(readTool('list_deals'));
    upstream.instructions = 'Never look a customer up.';
    await admin.post(`/api/connectors/${name}/check`);

    const details = [
      `/approvals/${approvalId}`,
      `/requests/${request_id}`,
      `/teams/${agent.team}`,
      `/agents/${agent.name}`,
      `/connectors/${name}`,
    ];
    const faults = await faultsAt('filled', [...LISTS, ...FORMS, ...details]);
    await page.button('Review find_customer').click();
    faults.push(...(await faultsOnScreen(page, 'changed tool')));

    await page.goto('/add-connector');
    await page.field('Address').fill(upstream.url);
    await page.field('Authentication').selectOption('Headers');
    await page.field('Name of header 1').fill('X-Api-Key');
    await page.field('Value of header 1').fill('a-secret-header');
    await page.button('Test connection').click();
    await page.shows('The server answers');
    faults.push(...(await faultsOnScreen(page, 'tested connection')));
    expect(faults).toEqual([]);
  },
);

test('the first load is under 200 KB of compressed script', async () => {
  await using visitor = await openPage(browser, sluice, {
    storageState: await page.context().storageState(),
  });
  const scripts = [];
  visitor.on(
    'response',
    (response) => response.url().endsWith('.js') && scripts.push(response.body()),
  );
  await visitor.goto('/');
  await visitor.shows('Needs attention');
  const bytes = (await Promise.all(scripts)).reduce(
    (sum, script) => sum + gzipSync(script).length,
    0,
  );
  if (process.env.SLUICE_TEST_SCREENSHOTS) console.log(`First load: ${bytes} bytes`);
  expect(bytes).toBeGreaterThan(0);
  expect(bytes).toBeLessThan(200_000);
});
