import { expect, test } from 'vitest';
import { useConsole } from '../console/console.ts';
import { wireClient } from '../support/agent.ts';
import { OWNER } from '../support/browser.ts';
import { addPerson } from '../support/people.ts';
import { expectSound } from '../support/screen.ts';
import { callBack, connectVendor, consent, startVendor } from './vendor.ts';

let sluice, admin, page;
const { serve } = useConsole((ready) => ({ sluice, admin, page } = ready));

/** Presses a button on the vendor's page, the one other host that the browser may visit. */
async function answerAt(vendor, button) {
  await page.button(button).click();
  await page.waitForURL(({ origin, pathname }) => origin === sluice.url && !/^.api/.test(pathname));
  const visit = `Asked for ${new URL(vendor.issuer).origin}/`;
  page.faults.push(...page.faults.splice(0).filter((fault) => !fault.startsWith(visit)));
}

async function suggestOAuth(vendor) {
  await page.goto('/add-connector');
  await page.field('Address').fill(vendor.url);
  await page.button('Test connection').click();
  await page.button('Use OAuth').click();
}

async function addAndAuthorize(name) {
  await page.field('Name').fill(name);
  await page.getByLabel('I accept the risk').check();
  await page.button('Add and authorize').click();
}

test('a 401 leads to OAuth, a denial, a consent, a review, and calls across a rotation', async () => {
  await using vendor = await startVendor();
  await suggestOAuth(vendor);
  await addAndAuthorize('notes');
  await answerAt(vendor, 'Deny');
  expect(new URL(page.url()).pathname).toBe(`/connectors/notes`);
  await page.shows('Access was denied');

  await page.button('Authorize').click();
  await answerAt(vendor, 'Allow');
  expect(new URL(page.url()).pathname).toBe(`/connectors/notes`);
  await page.getByLabel('send', { exact: true }).uncheck();
  await expectSound(page, 'oauth');
  await page.button('Approve 2 tools').click();
  await page.shows('Approved the ticked tools');
  const agent = wireClient(sluice, (await admin.addAgent(['connector:notes'])).key);
  expect((await agent.toolNames()).toSorted()).toEqual(['notes__leak', 'notes__look']);

  await vendor.dropAccessToken();
  expect((await agent.call('notes__look')).result).toBeDefined();
  expect(new Set(vendor.issued.map((answer) => answer.refresh_token)).size).toBe(2);
  await vendor.dropRefreshToken();
  await vendor.dropAccessToken();
  await agent.call('notes__look');
  await page.reload();
  await page.shows('answered invalid_grant');
}, 120_000);

test('an app of your own is asked for, and a lost session is made up for', async () => {
  const redirect = `${sluice.url}/api/oauth/callback`;
  await using vendor = await startVendor({
    clients: [{ client_id: 'own', client_secret: 'a-secret', redirect_uris: [redirect] }],
  });
  await suggestOAuth(vendor);
  await page.shows(redirect);
  await page.field('Client ID').fill('own');
  await page.field('Client secret').fill('a-secret');
  await expectSound(page, 'oauth');
  await addAndAuthorize('tasks');
  await page.button('Allow').waitFor();
  await page.context().clearCookies({ name: /^sluice/ });
  await answerAt(vendor, 'Allow');

  await page.field('E-mail').fill(OWNER.email);
  await page.field('Password').fill(OWNER.password);
  await page.button('Sign in').click();
  await page.waitForURL('/connectors/tasks');
  expect((await admin.get('/api/connectors/tasks')).authorization.client).toBe('own_app');
});

test('an icon is stored with its connector, and removed with it', async () => {
  const icons = () =>
    sluice.withDatabase((db) => db.collection('icons').countDocuments({ _id: /:pictured$/ }));
  const svg = (text) => ({
    name: 'icon.svg',
    mimeType: 'image/svg+xml',
    buffer: Buffer.from(`<svg xmlns="http://www.w3.org/2000/svg">${text}</svg>`),
  });
  await page.goto('/add-connector');
  await page.field('Address').fill((await serve()).url);
  await page.button('Test connection').click();
  await page.field('Icon').setInputFiles(svg(' '.repeat(70_000)));
  await page.shows('over 64 KB');
  await page.field('Icon').setInputFiles(svg(''));
  await page.field('Name').fill('pictured');
  await page.getByLabel('I accept the risk').check();
  await page.button('Add connector').click();
  await page.waitForURL('/connectors/pictured');
  expect(await icons()).toBe(1);
  await admin.delete('/api/connectors/pictured');
  expect(await icons()).toBe(0);
});

test('a demotion that ends an authorization names the connector, and asks first', async () => {
  await using vendor = await startVendor();
  const { name, path, call } = await connectVendor(sluice, vendor);
  const giver = await addPerson(sluice, { role: 'admin' });
  const { authorize_url: url } = await giver.admin.post(`${path}/authorize`);
  await callBack(sluice, await consent(url), { cookie: giver.cookie });
  await page.goto(`/people/${giver.id}`);
  await page.button('Edit').click();
  const agreement = page.field('End their authorizations');
  await page.field('Role').selectOption('member');
  await page.getByRole('dialog').getByRole('link', { name }).waitFor();
  await page.confirm('Save');
  await expectSound(page, 'demotion');
  expect((await call()).result).toBeDefined();

  await page.getByText('More permissions, across the organization').click();
  const settings = page.getByTitle('organization.settings.manage').getByRole('checkbox');
  await settings.check();
  await agreement.waitFor({ state: 'detached' });
  await settings.uncheck();
  await agreement.check();
  await page.confirm('Save');
  await page.shows('Saved the changes.');
  expect((await call()).code).toBe('upstream_unauthorized');
  expect((await admin.get(`/api/people/${giver.id}`)).authorized_connectors).toEqual([]);
}, 120_000);
