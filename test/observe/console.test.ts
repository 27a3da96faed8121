import { text } from 'node:stream/consumers';
import { expect, test, vi } from 'vitest';
import { seededRandom } from '../bench/scenario.ts';
import { useConsole } from '../console/console.ts';
import { expectSound } from '../support/screen.ts';
import { actionTool, readTool } from '../support/upstream.ts';
import { recordAt } from './records.ts';

let sluice, admin, page;
const { connect } = useConsole((ready) => ({ sluice, admin, page } = ready), {
  role: 'api',
  env: { SLUICE_TEMPORAL_UI_URL: 'https://temporal.example.com' },
});

function addADayOfCalls() {
  const random = seededRandom(9);
  const records = Array.from({ length: 400 }, (_, index) =>
    recordAt(Date.now() - Math.floor(random() * 86_000_000), {
      agent: ['helpdesk', 'reports'][index % 2],
      team: 'support',
      resource: ['tool:crm/find', 'tool:wiki/search', 'model:small'][index % 3],
      durationMs: 20 / random() ** 0.7,
      costMicros: index % 3 === 2 ? 1_500 : 0,
      ...(random() < 0.05 && { outcome: 'rejected', errorCode: 'rate_limited' }),
    }),
  );
  return sluice.withDatabase((database) => database.collection('requests').insertMany(records));
}

test(
  'an operator finds a failing connector, its cause and its requests',
  { timeout: 180_000 },
  async () => {
    await page.goto('/overview');
    await page.shows('No calls in this period');

    await addADayOfCalls();
    await page.reload();
    const waits = page.getByRole('figure').filter({ hasText: 'Approval wait' });
    expect(await waits.innerText()).toMatch(/^Approval wait\s+–\s+None in this period$/);

    const { upstream, name, call } = await connect({
      tools: [readTool('look'), actionTool('send')],
    });
    await admin.decide((await call('send')).approvalId, 'deny');
    await call('look');
    upstream.intercept = (_, response) => (response.writeHead(503).end(), true);
    for (let count = 0; count < 3; count++) await call('look');

    await page.reload();
    const errors = page.getByRole('region', { name: 'Commonest errors' });
    await errors.getByText(/^Latest:.*503/).waitFor();
    const firstRow = page.getByRole('table', { name: /^By/ }).getByRole('row').nth(1);
    expect(await firstRow.innerText()).toContain(name);
    expect(await page.locator('canvas').count()).toBe(6);
    await expectSound(page, 'overview');

    await page.getByRole('table', { name: 'By connector' }).getByRole('link', { name }).click();
    await page.link(`${name}/look`).waitFor();
    expect(new URL(page.url()).search).toBe(`?connector=${name}&by=resource`);
    await errors.getByRole('link', { name: '3 requests' }).click();
    await page.shows('Export as');
    await expectSound(page, 'requests of a cause');
    const [download] = await Promise.all([page.waitForEvent('download'), page.link('CSV').click()]);
    expect(
      (await text(await download.createReadStream())).match(/upstream_unavailable/g),
    ).toHaveLength(3);

    await page.goto(`/connectors/${name}`);
    expect(await page.link('Open in Temporal').getAttribute('href')).toContain(`check-${name}`);
  },
);

test('a stretch of a chart becomes the period, in the address', async () => {
  await page.goto('/overview?by=agent');
  // New figures draw a chart again, which ends a drag that is under way.
  const drag = async () => {
    const { x, y, width } = await page.locator('.u-over').first().boundingBox();
    await page.mouse.move(x + width * 0.25, y + 20);
    await page.mouse.down();
    await page.mouse.move(x + width * 0.5, y + 20, { steps: 3 });
    await page.mouse.up();
    await page.waitForURL(/since=/, { timeout: 10_000 });
  };
  await vi.waitFor(drag, { timeout: 50_000 });
  await page.field('Until').waitFor();
  const { since, until, by } = Object.fromEntries(new URL(page.url()).searchParams);
  expect([Math.round((Date.parse(until) - Date.parse(since)) / 7_200_000), by]).toEqual([
    3,
    'agent',
  ]);

  await page.getByText('The charts as a table').click();
  await page.getByRole('table', { name: 'Figures over time' }).getByRole('link').first().waitFor();
  await page.field('Period').selectOption('Last 7 days');
  await page.waitForURL('/overview?by=agent&period=7d');
});
