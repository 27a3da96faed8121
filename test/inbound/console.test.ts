import { once } from 'node:events';
import { createServer } from 'node:http';
import {
  Client,
  StreamableHTTPClientTransport,
  UnauthorizedError,
} from '@modelcontextprotocol/client';
import { expect, test } from 'vitest';
import { personOn, startTokenServer } from '../accounts/accounts.ts';
import { useConsole } from '../console/console.ts';
import { connectVendor, startVendor } from '../oauth/vendor.ts';
import { openPage } from '../support/browser.ts';
import { addPerson, signInPage } from '../support/people.ts';
import { textOf } from '../support/scene.ts';
import { expectSound } from '../support/screen.ts';
import { actionTool, readTool } from '../support/upstream.ts';
import { register } from './client.ts';

let sluice, admin, browser, page;
const { connect } = useConsole((ready) => ({ sluice, admin, browser, page } = ready));

const faultsBut = (visitor, origin) =>
  visitor.faults.filter((fault) => !fault.startsWith(`Asked for ${origin}`));

/** What a program keeps for the official client. It knows nothing of Sluice. */
function authProvider(redirectUrl, openBrowser) {
  const kept = {};
  return {
    kept,
    redirectUrl,
    clientMetadata: { client_name: 'Desk <b>Chat</b>', redirect_uris: [redirectUrl] },
    clientInformation: () => kept.client,
    saveClientInformation: (client) => void (kept.client = client),
    tokens: () => kept.tokens,
    saveTokens: (tokens) => void (kept.tokens = tokens),
    codeVerifier: () => kept.verifier,
    saveCodeVerifier: (verifier) => void (kept.verifier = verifier),
    discoveryState: () => kept.discovery,
    saveDiscoveryState: (discovery) => void (kept.discovery = discovery),
    invalidateCredentials: () => void (kept.tokens = undefined),
    redirectToAuthorization: (url) => openBrowser(url.href),
  };
}

test('the official client, given only the address, signs a person in, calls, and is revoked', async () => {
  const { name, agent } = await connect({ tools: [readTool('look'), actionTool('send')] });
  await connect().then((other) =>
    admin.put(`/api/teams/${agent.team}/allowance`, {
      resources: [`connector:${name}`, `connector:${other.name}`],
    }),
  );
  const person = await addPerson(sluice, { team: agent.team });
  await using callback = createServer((_, response) =>
    response.setHeader('connection', 'close').end('Done'),
  );
  await once(callback.listen(0, '127.0.0.1'), 'listening');
  await using visitor = await openPage(browser, sluice);
  const redirect = `http://127.0.0.1:${callback.address().port}/callback`;
  const auth = authProvider(redirect, (url) => visitor.goto(url));
  const newTransport = () =>
    new StreamableHTTPClientTransport(new URL(`${sluice.url}/mcp`), { authProvider: auth });
  const newClient = () =>
    new Client({ name: 'test', version: '1.0.0' }, { versionNegotiation: { mode: 'auto' } });

  const transport = newTransport();
  await expect(newClient().connect(transport)).rejects.toThrow(UnauthorizedError);
  await visitor.field('E-mail').fill(person.email);
  await visitor.field('Password').fill(person.password);
  await visitor.button('Sign in').click();
  await visitor.shows('Desk <b>Chat</b>');
  await visitor.shows('A program on this computer');
  await visitor.shows(redirect);
  await visitor.getByLabel('Only the connectors and tools that I choose').check();
  await visitor.getByRole('checkbox', { name }).check();
  await visitor.getByLabel('Read only').check();
  await expectSound(visitor, 'consent-picker');
  await visitor.button('Allow').click();
  await visitor.waitForURL(`${redirect}?*`);
  await transport.finishAuth(new URL(visitor.url()).searchParams);

  const client = newClient();
  await client.connect(newTransport());
  const look = () => client.callTool({ name: `${name}__look`, arguments: { at: 1 } });
  expect((await client.listTools()).tools.map((tool) => tool.name.split('__')[0])).toSatisfy(
    (connectors) => connectors.length > 0 && connectors.every((one) => one === name),
  );
  expect((await look()).content[0].text).toBe('{"at":1}');
  await expect(client.callTool({ name: `${name}__send` })).rejects.toThrow(/no authority/);
  const { refresh_token: firstRefresh } = auth.kept.tokens;
  auth.kept.tokens.access_token = 'lost';
  await look();
  expect(auth.kept.tokens.refresh_token).not.toBe(firstRefresh);

  await visitor.goto('/connections');
  await visitor.link(`desk-b-chat-b-${person.name}`).click();
  await visitor.shows('Signed-in client');
  await visitor.link('My connections').click();
  await visitor.shows('Desk <b>Chat</b>');
  await expectSound(visitor, 'connections-clients');
  await visitor.button('Revoke').click();
  await visitor.confirm('Revoke');
  await visitor.shows('Revoked desk');
  await expect(look()).rejects.toThrow(UnauthorizedError);
  await visitor.shows('Let this client use Sluice?');
  expect(faultsBut(visitor, new URL(redirect).origin)).toEqual([]);
  await client.close();
}, 180_000);

test("a consent leads into an app's own scheme, and a bad request to a page that says why", async () => {
  const { team } = await admin.addAgent([]);
  await using visitor = await openPage(browser, sluice);
  await signInPage(visitor, await addPerson(sluice, { team }));
  const redirect_uri = 'editor://vendor.mcp/callback';
  const { client_id } = await register(sluice, { redirect_uris: [redirect_uri] });
  const pkce = { code_challenge: 'x'.repeat(43), code_challenge_method: 'S256' };
  const open = (params) =>
    visitor.goto(
      `/oauth/authorize?${new URLSearchParams({ client_id, redirect_uri, response_type: 'code', ...pkce, ...params })}`,
    );

  await open({ client_id: 'unknown' });
  await visitor.shows('does not know this client');
  await open();
  await visitor.shows('opens editor:// links');
  const handedOver = visitor.waitForRequest((request) =>
    request.url().startsWith(`${redirect_uri}?code=`),
  );
  await visitor.button('Allow').click();
  await handedOver;
  expect(faultsBut(visitor, 'editor:')).toEqual([]);
});

test("an admin turns own accounts on, and a person follows an agent's link to connect theirs", async () => {
  await using vendor = await startVendor();
  await using server = await startTokenServer();
  const { name } = await connectVendor(sluice, vendor, { name: 'notes' });
  await admin.addConnector(server, {
    name: 'tickets',
    auth: 'token',
    token: 'good-discovery',
    own_accounts: true,
  });
  await page.goto(`/connectors/${name}`);
  await page.button('Edit').click();
  await page.getByLabel('Each person connects their own account').check();
  await page.confirm('Save');
  await page.shows('Nobody has connected yet');

  const person = await personOn(sluice, name);
  await using visitor = await openPage(browser, sluice);
  await signInPage(visitor, person);
  const within = (connector, button) =>
    visitor
      .getByRole('group', { name: connector })
      .getByRole('button', { name: button, exact: true });
  await visitor.goto(/http\S+/.exec(textOf(await person.client.call('look')))[0]);
  await within(name, 'Connect').click();
  await visitor.button('Deny').click();
  await visitor.shows('Access was denied');
  await within(name, 'Connect').click();
  await visitor.button('Allow').click();
  await visitor.shows('Your agent can try again now');
  expect((await person.client.call('look')).code).toBeUndefined();
  await expectSound(visitor, 'connections');

  await within('tickets', 'Connect').click();
  await visitor.field('Your token').fill('mistyped');
  await visitor.confirm('Connect');
  await visitor.shows('The server refused this token');
  await visitor.field('Your token').fill('good-mine');
  await visitor.confirm('Connect');
  await visitor.shows('Connected your account on tickets');
  await page.reload();
  await page.shows(person.email);
  await expectSound(page, 'own-accounts-people');

  await within(name, 'Disconnect').click();
  await visitor.confirm('Disconnect');
  await visitor.shows('Disconnected your account');
  expect((await person.client.call('look')).code).toBe('credential_required');
  expect(faultsBut(visitor, new URL(vendor.issuer).origin)).toEqual([]);
}, 180_000);
