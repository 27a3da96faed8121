import { afterEach, expect, test } from 'vitest';
import { openPage } from '../support/browser.ts';
import { addPerson, signInPage } from '../support/people.ts';
import { actionTool, readTool } from '../support/upstream.ts';
import { useConsole } from './console.ts';

let sluice, admin, browser, page;
const { connect } = useConsole((ready) => ({ sluice, admin, browser, page } = ready));
const connectAction = (agentFields) => connect({ tools: [actionTool('send')] }, agentFields);

const card = () => page.getByRole('article');
const cardShows = (text) => card().getByText(text).first().waitFor();
const statusOf = async ({ approvalId }) => (await admin.get(`/api/approvals/${approvalId}`)).status;

async function decideByKey(key) {
  await page.button('Approve').click({ trial: true });
  await page.keyboard.press(key);
}

afterEach(async () => {
  const { items } = await admin.get('/api/approvals?status=pending');
  for (const { id } of items) await admin.decide(id, 'deny');
});

test('a call appears while the page is open, and its waiting agent gets the result', async () => {
  const { call } = await connectAction({ approval_wait_s: 120 });
  await page.goto('/approvals');
  await page.shows('Nothing is waiting');

  const held = call('send', { to: 'accounts' });
  await cardShows('Waiting now');
  await page.getByRole('link', { name: /Approvals 1\swaiting/ }).waitFor();
  await page.field('Note').fill('a and d are only letters here');
  await page.field('Note').press('d');
  await page.button('Approve').click();
  expect((await held).result.content[0].text).toBe('{"to":"accounts"}');

  await page.field('History').check();
  await page.getByRole('row').getByRole('link').first().click();
  await cardShows('a and d are only letters here');
});

test('the keyboard clears the queue, one request for each press', async () => {
  const { call, upstream } = await connectAction();
  const [first, second, third] = [
    await call('send', { n: 'first' }),
    await call('send', { n: 'second' }),
    await call('send', { n: 'third' }),
  ];
  await page.goto('/approvals');
  await cardShows('third');
  await page.keyboard.press('j');
  await cardShows('second');
  await decideByKey('d');

  await cardShows('first');
  await page.button('Approve').click({ trial: true });
  await page.keyboard.down('a');
  await cardShows('third');
  await page.button('Approve').click({ trial: true });
  // The key is still held, so this is a repeat.
  await page.keyboard.down('a');
  await page.keyboard.up('a');
  await decideByKey('d');
  await page.shows('Nothing is waiting');

  await expect
    .poll(() => Promise.all([first, second, third].map(statusOf)))
    .toEqual(['executed', 'denied', 'denied']);
  expect(upstream.calls.map((sent) => sent.arguments.n)).toEqual(['first']);
});

test('a second press that lands as the next request appears decides nothing', async () => {
  const { call } = await connectAction();
  const next = await call('send', { n: 'unread' });
  await call('send', { n: 'checked' });
  await page.goto('/approvals');
  await cardShows('checked');
  await page.evaluate(() => {
    new MutationObserver((_, observer) => {
      if (!document.querySelector('article')?.textContent.includes('unread')) return;
      observer.disconnect();
      dispatchEvent(new KeyboardEvent('keydown', { key: 'a' }));
    }).observe(document.body, { childList: true, subtree: true });
  });
  await decideByKey('a');
  await cardShows('unread');
  await decideByKey('d');
  await expect.poll(() => statusOf(next)).toBe('denied');
});

test('a list that shifts does not change which request a key decides', async () => {
  const { call } = await connectAction();
  const read = await call('send', { n: 'the one being read' });
  await page.goto('/approvals');
  await cardShows('the one being read');
  const newcomer = await call('send', { n: 'the newcomer' });
  await expect
    .poll(() => page.getByRole('list', { name: 'Waiting' }).getByRole('button').count())
    .toBe(2);
  await cardShows('the one being read');

  await admin.decide(read.approvalId, 'deny');
  await cardShows('Denied by');
  await page.keyboard.press('a');
  await page.keyboard.press('j');
  await cardShows('the newcomer');
  expect(await statusOf(newcomer)).toBe('pending');
});

test('whoever decides second is told who was first', async () => {
  const { call, upstream } = await connectAction();
  const { approvalId } = await call('send');
  await page.goto(`/approvals/${approvalId}`);
  await page.route(
    '**/decision',
    async (route) => {
      await admin.decide(approvalId, 'deny');
      await route.continue();
    },
    { times: 1 },
  );
  await page.button('Approve').click();
  await page.shows('has already denied this request');
  await cardShows('The tool was not called.');
  expect(upstream.calls).toEqual([]);
});

test('arguments show their true digits and hidden characters, and markup stays text', async () => {
  const markup = '<img src="http://127.0.0.1:1/" onerror="alert(1)">';
  const { call } = await connect({ tools: [actionTool('send', { description: markup })] });
  await call('send', {
    account: JSON.rawJSON('9007199254740993'),
    file: 'report\u202Efdp.exe',
    ['to\u200B']: [markup],
    ['__proto__']: { admin: 'inherited' },
  });
  await page.goto('/approvals');
  await cardShows('normally invisible');

  for (const view of ['Readable', 'JSON']) {
    await page.field(view).check();
    const text = await card().textContent();
    for (const expected of [
      '9007199254740993',
      'reportU+202Efdp.exe',
      'toU+200B',
      'inherited',
      markup,
    ])
      expect(text).toContain(expected);
    expect(text).not.toMatch(/[\u202E\u200B]/);
  }
  expect(await card().locator('img').count()).toBe(0);
});

test('arguments too large for the list are shown whole before a decision', async () => {
  const { call } = await connectAction();
  await call('send', { body: 'word '.repeat(60_000), last: 'the very end' });
  await page.goto('/approvals');
  await page.button('Approve').waitFor();
  expect(await card().textContent()).toContain('the very end');
});

test('the approver is told that an identical call already ran', async () => {
  const { call, client } = await connectAction();
  const first = await call('send');
  await admin.decide(first.approvalId, 'approve');
  await expect.poll(async () => (await client.collect(first.approvalId)).code).toBeUndefined();
  const again = await call('send');
  await page.goto(`/approvals/${again.approvalId}`);
  await cardShows('Approving runs it again');
  expect(await statusOf(again)).toBe('pending');
});

test('requests are paged, filtered through the address, and say why one was refused', async () => {
  const { call, agent } = await connect({ tools: [readTool('look')] });
  await call('<b>nothing</b>');
  await Promise.all(Array.from({ length: 55 }, () => call('look')));
  const rows = () => page.locator('tbody tr').count();

  await page.goto(`/requests?agent=${agent.name}&period=1h`);
  await page.button('Show more').click();
  await expect.poll(rows).toBe(56);

  await page.field('Outcome').selectOption('Rejected');
  await page.waitForURL(/outcome=rejected/);
  await page.reload();
  await expect.poll(rows).toBe(1);
  await page.getByRole('row').getByRole('link').click();
  const {
    items: [record],
  } = await admin.get(`/api/requests?agent=${agent.name}&outcome=rejected`);
  await page.shows(record.reason);
  expect(await page.link('Open approval').count()).toBe(0);
  expect(await page.locator('main b').count()).toBe(0);
});

test('someone who may not read approvals gets no link to one', async () => {
  const { approvalId } = await (await connectAction()).call('send');
  const { request_id } = await admin.get(`/api/approvals/${approvalId}`);
  await using reader = await openPage(browser, sluice);
  await signInPage(reader, await addPerson(sluice, { permissions: ['requests.read'] }));
  await reader.goto(`/requests/${request_id}`);
  await reader.shows(approvalId);
  expect(await reader.getByRole('link', { name: /approval/i }).count()).toBe(0);
  expect(reader.faults).toEqual([]);

  await page.goto(`/requests/${request_id}`);
  await page.link(`Open approval ${approvalId}`).click();
  await cardShows('wants to call');
});
