// Set SLUICE_TEST_SCREENSHOTS=1 to leave a picture of each view in test/screenshots.
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { launchBrowser, openPage, setUpOwner } from '../support/browser.ts';
import { expectSound } from '../support/screen.ts';
import {
  CONTAINER,
  everyWay,
  npmPackage,
  row,
  settled,
  startOnline,
  startRegistry,
  startServers,
} from './registry.ts';

const MARKUP = '<img src=x onerror=alert(1)>';
const stack = new AsyncDisposableStack();
let sluice, servers, browser, page, dialog;

beforeAll(async () => {
  servers = stack.use(await startServers());
  const rows = [
    ...everyWay(servers),
    ...Array.from({ length: 60 }, (_, n) =>
      row(`ledger-${n}`, {
        ...npmPackage(`ledger-${n}`),
        description: 'Keeps invoices and payments, and reconciles them with a bank every night.',
        github: { stargazerCount: n * 100, license: 'MIT License' },
        repository: { url: `https://code.example.com/ledger-${n}` },
      }),
    ),
    row('marked', { ...npmPackage('marked'), title: MARKUP, description: MARKUP }),
    row('drifting', npmPackage('drifting', { version: 'latest' })),
  ];
  const registry = stack.use(await startRegistry({ rows, docker: { folders: CONTAINER } }));
  sluice = stack.use(await startOnline(registry));
  await settled(sluice);
  // Online, showing the page would fetch the vendors' real icons.
  await sluice.kill();
  await sluice.start({ SLUICE_OFFLINE: '1' });

  browser = stack.use(await launchBrowser());
  page = await openPage(browser, sluice);
  dialog = page.getByRole('dialog');
  await setUpOwner(page, sluice);
});
afterEach(() => expect(page.faults.splice(0)).toEqual([]));
afterAll(() => stack.disposeAsync());

async function open(title) {
  await page.goto('/connectors');
  await page.field('Search connectors').fill(title);
  await page
    .getByRole('region', { name: 'Results' })
    .getByLabel(`Connect ${title}`)
    .first()
    .click();
}

test('a section opens whole, most-starred first, a page at a time', async () => {
  await page.goto('/connectors');
  await page.getByRole('button', { name: /^See all 63 ?in Finance$/ }).click();
  await page.shows('63 servers');
  const titles = page.getByRole('heading', { level: 3 });
  expect((await titles.allInnerTexts()).slice(2, 5)).toEqual(['Square', 'Ledger 59', 'Ledger 58']);
  const repository = page.link('Repository of Ledger 59');
  expect(await repository.getAttribute('href')).toBe('https://code.example.com/ledger-59');
  expect(await repository.locator('..').innerText()).toMatch(/example.*5\.9K.*MIT/s);
  await expectSound(page, 'section');
  await page.button('Show more').click();
  await expect.poll(() => titles.count()).toBe(63);
});

test("a registry's text stays text", async () => {
  await open(MARKUP);
  await dialog.getByRole('heading', { name: MARKUP }).waitFor();
  expect(await page.locator('img[src="x"]').count()).toBe(0);
});

test('an open server shows its tools at once, and connects with the ticked ones', async () => {
  await open('Free');
  await dialog.getByRole('checkbox', { name: 'erase', checked: false }).waitFor();
  await expectSound(page, 'open');
  await page.confirm('Connect');
  await page.waitForURL('/connectors/free');
  expect((await sluice.admin.get('/api/connectors/free')).eligible_tools).toEqual(['look_up']);
});

test.each([
  ['Locked', { Token: 'right-key' }],
  ['Headed', { TEAM_KEY: 'right-key' }],
  ['Tenanted', { tenant: 'acme', pass: 'hush-hush' }],
])('%s asks for its fields first', async (title, values) => {
  await open(title);
  for (const [label, value] of Object.entries(values)) await page.field(label).fill(value);
  await page.confirm('Show its tools');
  // A secret in the address is not one that a person's own could replace.
  const hasOwnAccounts = title !== 'Tenanted';
  if (hasOwnAccounts) await page.field('Each person connects their own account').check();
  await page.confirm('Connect');
  const path = `/connectors/${title.toLowerCase()}`;
  await page.waitForURL(path);
  expect((await sluice.admin.get(`/api${path}`)).own_accounts).toBe(hasOwnAccounts);
});

test('a package asks for its variables, and says why it cannot run', async () => {
  await open('Printer');
  await page.field('PRINTER_KEY').fill('hush-hush');
  await page.field('PRINTER_TRAY (optional)').selectOption('lower');
  await expectSound(page, 'package');
  await page.confirm('Show its tools');
  await page.shows('Local servers are turned off');
});

test("OAuth leads to the vendor's site", async () => {
  servers.intercept = (url, response) => url.pathname === '/authorize' && response.end('Consent');
  await open('Signed');
  await page.confirm('Connect with OAuth');
  await page.waitForURL(`${servers.origin}/authorize?**`);
  expect(page.faults.splice(0)).toContainEqual(expect.stringContaining('/authorize?'));
});

test('a vendor says what it needs first, and a container that it cannot be installed', async () => {
  await open('GitHub');
  await dialog.getByText('OAuth', { exact: true }).click();
  await expect.poll(() => page.field('Redirect URI').inputValue()).toContain(sluice.url);
  await expectSound(page, 'vendor');

  await open('Folders');
  await page.shows('does not install it');
  await expectSound(page, 'container');
});

test('an uploaded SVG is shown, and runs nothing even when it is opened on its own', async () => {
  const { name } = await sluice.admin.addConnector({ url: `${servers.origin}/open/own` });
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 2 2" onload="alert(1)">
    <script>alert(2)</script><image href="${servers.origin}/seen" width="1" height="1"/>
    <circle cx="1" cy="1" r="1" fill="teal"/></svg>`;
  await page.goto('/connectors?tab=custom');
  await page.button(`Change the icon of ${name}`).click();
  await page
    .field('Icon')
    .setInputFiles({ name: 'a.svg', mimeType: 'image/svg+xml', buffer: Buffer.from(svg) });
  await page.locator('table img.shown').waitFor();
  await expectSound(page, 'custom');

  await page.goto(`/api/connectors/icon?key=connector:${name}`);
  expect(await page.locator('circle').count()).toBe(1);
  expect(page.faults.splice(0).filter((fault) => fault.startsWith('A box said'))).toEqual([]);
  expect(servers.requests.map(({ url }) => url.pathname)).not.toContain('/seen');
});

test('the page shows what is installed, and its sources say what they left out', async () => {
  await page.goto('/connectors');
  await page
    .getByRole('region', { name: 'Installed' })
    .getByRole('link', { name: 'free' })
    .waitFor();
  await page.button('Connect Notion').first().waitFor();
  await expectSound(page, 'page');

  await page.link('Sources').click();
  await page.shows('No pinned version');
  await expectSound(page, 'sources');
  await page.getByRole('button', { name: /No pinned version/ }).click();
  await dialog.getByText('Its version is "latest".').waitFor();
});
