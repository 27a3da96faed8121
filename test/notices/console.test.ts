import { expect, test } from 'vitest';
import { useConsole } from '../console/console.ts';
import { openPage } from '../support/browser.ts';
import { addPerson, signInPage } from '../support/people.ts';
import { textOf } from '../support/scene.ts';
import { expectSound } from '../support/screen.ts';
import { actionTool } from '../support/upstream.ts';
import { isSignedWith, startHook, startMailServer } from './receivers.ts';

let sluice, admin, browser, page;
const { connect } = useConsole((ready) => ({ sluice, admin, browser, page } = ready));

async function startAdding(name, kind) {
  await page.goto('/notices');
  await page.button('Add channel').click();
  await page.field('Name').fill(name);
  await page.field('Kind').selectOption(kind);
}

test('an admin sets channels up, tests them, and sees what fails', async () => {
  using server = await startMailServer();
  await startAdding('Company mail', 'email');
  await page.field('SMTP server').fill('127.0.0.1');
  await page.field('Encryption').selectOption('none');
  await page.field('Port').fill(String(server.target.port));
  await page.field('Sender').fill('sluice@example.com');
  await expectSound(page, 'notices-add');
  await page.confirm('Add channel');
  await page.button('Send a test').click();
  await page.shows('A test was sent to your address.');
  expect(server.mails).toMatchObject([{ to: ['owner@example.com'] }]);

  using broken = await startHook(() => 404);
  using mended = await startHook();
  await startAdding('pager', 'webhook');
  await page.field('URL').fill(broken.url);
  await page.confirm('Add channel');
  const secret = await page.getByText(/^whsec_/).textContent();
  await page.confirm('Done');
  await page.button('Send a test').click();
  await page.shows('Failing');
  await page.button('Edit').click();
  await page.field('URL').fill(mended.url);
  await page.confirm('Save');
  await page.button('Send a test').click();
  await page.shows('Working');
  expect(isSignedWith(secret, mended.posts[0])).toBe(true);
  await expectSound(page, 'notices-channel');
  await page.goto('/notices');
  await expectSound(page, 'notices-list');
});

test('two people decide, one of them on a phone', async () => {
  const { name, agent, client, call } = await connect({ tools: [actionTool('refund')] });
  await page.goto(`/connectors/${name}`);
  await page.field('Approval of refund').selectOption('Waits for two people');
  await expect
    .poll(async () => (await admin.get(`/api/connectors/${name}`)).tools[0].approval)
    .toBe('two_approvers');

  const lead = await addPerson(sluice, { role: 'team_admin', team: agent.team });
  await using phone = await openPage(browser, sluice, {
    viewport: { width: 375, height: 740 },
    hasTouch: true,
  });
  await signInPage(phone, lead);
  const { approvalId } = await client.send('tools/call', {
    name: `${name}__refund`,
    arguments: { order: 1042 },
    _meta: { 'vendor/account': 'another' },
  });
  await phone.goto(`/approvals/${approvalId}`);
  await phone.shows('vendor/account');
  await phone.button('Approve').tap();
  await phone.shows('must be someone else’s');
  expect(await phone.button('Approve').isDisabled()).toBe(true);
  await phone.shows(/Retrying|Sending|Not sent/);
  await expectSound(phone, 'approval-first-of-two');

  await page.goto('/approvals');
  await page.shows(`${lead.name} has approved.`);
  await page.button('Approve').click();
  await expect.poll(async () => textOf(await client.collect(approvalId))).toBe('{"order":1042}');

  const denied = await call('refund', { order: 7 });
  await phone.goto(`/approvals/${denied.approvalId}`);
  await phone.field('Note').fill('That order was refunded.');
  await phone.field('If I deny, send this note to the agent').check();
  await expectSound(phone, 'approval-note');
  await phone.button('Deny').tap();
  await phone.shows('Note sent to the agent');
  expect(textOf(await client.collect(denied.approvalId))).toContain('That order was refunded.');
  expect(phone.faults).toEqual([]);
});
