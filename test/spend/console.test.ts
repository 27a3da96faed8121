// Set SLUICE_TEST_SCREENSHOTS=1 to leave a picture of each page in test/screenshots.
import { readFile } from 'node:fs/promises';
import { expect, test } from 'vitest';
import { useConsole } from '../console/console.ts';
import { wireClient } from '../support/agent.ts';
import { openPage } from '../support/browser.ts';
import { addPerson, signInPage } from '../support/people.ts';
import { expectSound } from '../support/screen.ts';
import { readTool, textResult } from '../support/upstream.ts';
import { addCaller, applyFile, atOnce, monthly } from './scene.ts';

const KEY = 'a-key-from-the-environment-that-is-long-enough';

let sluice, admin, browser, page;
const { serve } = useConsole((ready) => ({ sluice, admin, browser, page } = ready));

const meter = (of) =>
  page.getByRole('meter', { name: `Spend of ${of}`, exact: true }).getAttribute('aria-valuetext');

test(
  "the file's teams and agents show their spend, and cannot be changed",
  { timeout: 180_000 },
  async () => {
    const large = readTool('export', { run: () => textResult('row '.repeat(50_000)) });
    const upstream = await serve({ tools: [readTool('look'), readTool('guess'), large] });
    const tools = {
      look: { costPerCallMicros: 250_000, rateLimit: { calls: 100, perSeconds: 60 } },
      export: { costPerCallMicros: 0 },
      guess: {},
    };
    await applyFile(sluice, [{ id: 'shop', upstream, tools }], {
      toolSets: [{ id: 'reading', name: 'Reading tools', tools: ['shop/look'] }],
      teams: [
        {
          id: 'support',
          name: 'Support',
          allowance: ['connector:shop', 'toolset:reading'],
          spendCap: monthly(1_200_000),
        },
      ],
      agents: [
        {
          name: 'helpdesk',
          team: 'support',
          key: { secret: 'env/KEY' },
          policy: ['*'],
          spendCap: { micros: 1_000_000, per: 'day' },
          rateLimit: { calls: 600, perSeconds: 60 },
        },
      ],
      env: { KEY },
    });
    await atOnce(5, () => wireClient(sluice, KEY).call('shop__look'));
    await (await addCaller(sluice, 'shop')).call('look');

    await page.goto('/spend');
    expect([await meter('Support'), await meter('helpdesk')]).toEqual([
      '$1.00 of $1.20',
      '$1.00 of $1.00',
    ]);
    await page.shows('at most 600 calls a minute');
    await page.shows('1 approved tool has no price');
    await expectSound(page, 'spend');

    await page.link('helpdesk').click();
    await page.shows('No price, so the cap refuses it');
    await expectSound(page, 'capped-agent');
    expect(await page.button('Edit').count()).toBe(0);
    await page.link('support').click();
    expect(await meter('This team')).toBe('$1.00 of $1.20');
    await expectSound(page, 'file-team');
    // A file does not name people, so they are all that the console can change.
    expect(await page.getByRole('main').getByRole('button').allInnerTexts()).toEqual([
      'Add member',
    ]);
  },
);

test(
  'a cap, a limit and a tool set are given in the console, and hold',
  { timeout: 180_000 },
  async () => {
    await page.goto('/add-team');
    await page.field('Name').fill('Sales');
    await page.field('Spend cap in $').pressSequentially('10.07');
    await page.field('Reading tools').check();
    await page.button('Create team').click();
    expect(await meter('This team')).toBe('$0.00 of $10.07');
    await expectSound(page, 'team');

    await page.link('New agent').click();
    await page.field('Name').fill('closer');
    await page.getByLabel('Only the connectors').check();
    await page.field('Reading tools').check();
    await page.getByText('Limits and other settings').click();
    await page.field('Spend cap in $').fill('0.25');
    await page.field('Cap period').selectOption('Day');
    await page.field('Rate limit in calls').fill('30');
    await expectSound(page, 'agent-form');
    await page.button('Create agent').click();
    const key = await page.getByRole('figure', { name: 'key' }).locator('pre').innerText();
    expect(await admin.get('/api/agents/closer')).toMatchObject({
      policy: ['toolset:reading'],
      spend_cap: { micros: 250_000, per: 'day' },
      rate_limit: { calls: 30, per_seconds: 60 },
    });
    const client = wireClient(sluice, key);
    await client.call('shop__look');
    expect((await client.call('shop__look')).code).toBe('spend_cap_exceeded');

    await page.goto('/requests?agent=closer&outcome=rejected');
    await page.link('shop/look').click();
    await page.link('See caps and limits').click();
    await page.button('Edit').click();
    await page.field('Spend cap in $').clear();
    await page.confirm('Save');
    await page.shows('this month, with no cap');
    expect((await client.call('shop__look')).code).toBeUndefined();

    await page.link('sales').click();
    await page.button('Change cap').click();
    await page.field('Spend cap in $').fill('0');
    await page.confirm('Save');
    await page.shows('of $0.00 this month');
    expect((await client.call('shop__look')).code).toBe('spend_cap_exceeded');

    await client.call('shop__guess');
    await page.goto('/requests?agent=closer');
    await page.link('shop/guess').click();
    await page.link('Explain access').click();
    await page.waitForURL('/access?agent=closer&resource=tool%3Ashop%2Fguess');
  },
);

test(
  'capture is switched on, and its content is shown only to those who may read it',
  { timeout: 180_000 },
  async () => {
    await page.goto('/requests');
    await page.button('Start capture').click();
    await page.confirm('Start capture');
    await page.shows('Capture is on');
    await expectSound(page, 'capturing');
    const agent = await addCaller(sluice, 'shop');
    await agent.call('look', { id: JSON.rawJSON('9007199254740993'), note: '<b>bold</b>' });
    await agent.call('export');
    await page.button('Stop capture').click();
    await expect.poll(() => admin.get('/api/capture')).toEqual({ enabled: false });
    const [small, large] = await agent.records();

    await page.goto(`/requests/${small.id}`);
    await page.shows('"id": 9007199254740993');
    await page.shows('"note": "<b>bold</b>"');
    await expectSound(page, 'captured');

    await page.goto(`/requests/${large.id}`);
    const [download] = await Promise.all([
      page.waitForEvent('download'),
      page.button('Download the result').click(),
    ]);
    expect(JSON.parse(await readFile(await download.path())).content[0].text).toHaveLength(200_000);

    await using reader = await openPage(browser, sluice);
    await signInPage(reader, await addPerson(sluice, { permissions: ['requests.read'] }));
    await reader.goto(`/requests/${small.id}`);
    await reader.shows('To see it you need the permission');
    expect(await reader.content()).not.toContain('9007199254740993');
  },
);
