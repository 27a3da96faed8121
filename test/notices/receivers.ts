// What notices are sent to: real servers on loopback.
import { createHmac } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer, text } from 'node:stream/consumers';
import PostalMime from 'postal-mime';
import { SMTPServer } from 'smtp-server';

export const HOOK_PATH = '/services/T000/a-secret-path';

/** `answer` gives the status, or `[status, headers]`, for the post of that index. */
export async function startHook(answer = () => 200) {
  const posts = [];
  const server = createServer((request, response) => {
    void text(request).then(async (body) => {
      const { headers, url } = request;
      const count = posts.push({ headers, url, body, json: JSON.parse(body) });
      response.writeHead(...[await Promise.resolve(answer(count - 1))].flat()).end(url);
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    posts,
    url: `http://127.0.0.1:${server.address().port}${HOOK_PATH}`,
    [Symbol.dispose]: () => server.close().closeAllConnections(),
  };
}

/** As a receiver checks a post under Standard Webhooks. */
export function isSignedWith(secret, { headers, body }) {
  const timestamp = headers['webhook-timestamp'];
  const expected = createHmac('sha256', Buffer.from(secret.replace('whsec_', ''), 'base64'))
    .update([headers['webhook-id'], timestamp, body].join('.'))
    .digest('base64');
  return (
    Math.abs(Date.now() / 1000 - Number(timestamp)) < 300 &&
    headers['webhook-signature'].split(' ').includes(`v1,${expected}`)
  );
}

/** `refuse` gives an SMTP code for a recipient to turn away. Other options are the server's. */
export async function startMailServer({ password, refuse = () => {}, ...options } = {}) {
  const mails = [];
  const server = new SMTPServer({
    authOptional: !password,
    disableReverseLookup: true,
    disabledCommands: options.cert ? [] : ['STARTTLS'],
    closeTimeout: 1,
    ...options,
    onAuth: (login, _session, done) =>
      login.password === password
        ? done(null, { user: login.username })
        : done(new Error(`${login.password} is wrong`)),
    onRcptTo({ address }, _session, done) {
      const responseCode = refuse(address);
      done(responseCode && Object.assign(new Error('No'), { responseCode }));
    },
    onData(stream, { envelope, secure, user }, done) {
      const to = envelope.rcptTo
        .map(({ address }) => address)
        .toSorted((a, b) => a.localeCompare(b));
      void buffer(stream).then(async (raw) => {
        mails.push({ ...(await PostalMime.parse(raw)), to, secure, user });
        done();
      });
    },
  });
  server.on('error', () => {});
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.server.address();
  return {
    mails,
    target: {
      kind: 'email',
      host: '127.0.0.1',
      port,
      security: 'none',
      from: 'sluice@example.com',
    },
    [Symbol.dispose]: () => server.close(),
  };
}
