// What real authorization servers do, beyond the plain cases in test/oauth.
import { expect, test } from 'vitest';
import { connectVendor, sendJson, startVendor } from '../oauth/vendor.ts';
import { sluiceForFile } from '../support/scene.ts';

const sluice = await sluiceForFile();

const page = (status) => (response) =>
  response.writeHead(status, { 'content-type': 'text/html' }).end('<html>invalid_grant</html>');

test.concurrent.for([
  ['a dropped connection', (response) => response.destroy()],
  ["a proxy's page under HTTP 400", page(400)],
  ["a proxy's page under HTTP 401", page(401)],
  ['a redirect to a sign-in', (response) => response.writeHead(302, { location: '/login' }).end()],
  ["an API gateway's JSON", (response) => sendJson(response, 403, { error: 'Forbidden' })],
  ['no token', (response) => sendJson(response, 200, {})],
])('a grant outlives a token endpoint that answers with %s', async ([, answer], { expect }) => {
  await using vendor = await startVendor();
  const connected = await connectVendor(sluice, vendor);
  vendor.intercept = ({ url }, response) => url.endsWith('/token') && answer(response);
  await vendor.dropAccessToken();
  expect((await connected.call()).code).toBe('upstream_unavailable');

  vendor.intercept = undefined;
  expect((await sluice.admin.post(`${connected.path}/check`)).status).toBe('connected');
  expect((await connected.call()).result).toBeDefined();
});

test.each([
  ['a life as text', { expires_in: '3600' }],
  ['no life', { expires_in: undefined }],
  ['nulls', { scope: null, id_token: null, expires_in: null }],
  ['a type in lower case', { token_type: 'bearer' }],
])('tokens that come with %s are used and renewed', async (_, answer) => {
  await using vendor = await startVendor({ answer });
  const connected = await connectVendor(sluice, vendor);
  await vendor.dropAccessToken();
  expect((await connected.call()).result).toBeDefined();
  expect(vendor.refreshes).toBe(1);
});

test('a stored secret follows to no other path, port or name of the same server', async () => {
  await using vendor = await startVendor();
  const { admin } = sluice;
  vendor.upstream.intercept = undefined;
  const { name, url } = await admin.addConnector(vendor, { auth: 'token', token: 'a-token' });
  for (const other of [
    url.replace('/mcp', '/tenant-b/mcp'),
    url.replace(/:\d+/, `:${new URL(vendor.issuer).port}`),
    url.replace('127.0.0.1', 'localhost'),
  ]) {
    const { body } = await admin.request('PATCH', `/api/connectors/${name}`, { url: other });
    expect(body.detail).toContain('must be entered');
  }
});
