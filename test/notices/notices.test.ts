import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { afterAll, describe, test, vi } from 'vitest';
import { signature } from '../../core/notices/senders/webhook.ts';
import { makeCertificates } from '../deploy/support/certificates.ts';
import { uniqueName } from '../support/admin.ts';
import { addPerson } from '../support/people.ts';
import { never, setScene, sluiceForFile } from '../support/scene.ts';
import { allDocuments, searchable, withTemporal } from '../support/traces.ts';
import { actionTool } from '../support/upstream.ts';
import { HOOK_PATH, isSignedWith, startHook, startMailServer } from './receivers.ts';

// The tests share one Sluice at once, so each takes as long as they all do.
vi.setConfig({ testTimeout: 180_000 });

const folder = mkdtempSync(join(tmpdir(), 'sluice-mail-'));
afterAll(() => rmSync(folder, { recursive: true }));
const certificates = await makeCertificates(folder);
const tls = { cert: readFileSync(certificates.cert), key: readFileSync(certificates.key) };
const sluice = await sluiceForFile({ env: { NODE_EXTRA_CA_CERTS: certificates.ca } });
const { admin } = sluice;

const CHANNELS = '/api/notice-channels';
const PASSWORD = 'the password of the mailbox';
const TWO = { connector: { tools: [{ name: 'send', approval: 'two_approvers' }] } };

async function addChannel(team, target, by = admin) {
  const channel = await by.post(CHANNELS, { name: uniqueName('channel'), team, target });
  const path = `${CHANNELS}/${channel.name}`;
  return { ...channel, path, test: () => by.post(`${path}/test`) };
}
const addTeam = async () =>
  (await admin.post('/api/teams', { id: uniqueName('team'), name: 'Team' })).id;
const noticesOf = (scene, id) => async () => (await scene.approval(id)).notices;
const addLead = (team) => addPerson(sluice, { role: 'team_admin', team });

describe.concurrent('a webhook', () => {
  test('signs as the reference vector of Standard Webhooks does', ({ expect }) => {
    const key = ['whsec', 'MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw'].join('_');
    expect(
      signature(key, 'msg_p5jXN8AQM9LWM0D4loKWxJek', '1614265330', '{"test": 2432232314}'),
    ).toBe('v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=');
  });

  test("gets its team's requests, signed, with a link and no arguments", async ({ expect }) => {
    await using scene = await setScene(sluice);
    await using other = await setScene(sluice);
    using hook = await startHook();
    const channel = await addChannel(scene.agent.team, { kind: 'webhook', url: hook.url });
    await other.client.call('send');
    const { approvalId } = await scene.client.call('send', { text: 'confidential' });

    await expect.poll(noticesOf(scene, approvalId)).toMatchObject([{ state: 'sent', attempts: 1 }]);
    expect(hook.posts).toHaveLength(1);
    expect(hook.posts[0].json).toMatchObject({
      type: 'approval.requested',
      data: { id: approvalId, url: `${sluice.url}/approvals/${approvalId}`, tool: 'send' },
    });
    expect(hook.posts[0].body).not.toContain('confidential');
    expect(isSignedWith(channel.signing_secret, hook.posts[0])).toBe(true);

    const { signing_secret: next } = await admin.post(`${channel.path}/secret`);
    await channel.test();
    const signers = [channel.signing_secret, next, 'whsec_b3RoZXI='];
    expect(signers.map((secret) => isSignedWith(secret, hook.posts[1]))).toEqual([
      true,
      true,
      false,
    ]);
    expect((await admin.get(channel.path)).deliveries).toMatchObject([
      { event: 'test' },
      { event: 'requested', approval_id: approvalId },
    ]);
  });

  test('that fails gets the same notice again, when it asks for it', async ({ expect }) => {
    await using scene = await setScene(sluice);
    using flaky = await startHook((index) => (index === 0 ? 500 : 204));
    using busy = await startHook(() => [429, { 'retry-after': '1800' }]);
    for (const { url } of [flaky, busy])
      await addChannel(scene.agent.team, { kind: 'webhook', url });
    const { approvalId } = await scene.client.call('send');
    const byState = async () =>
      Object.groupBy(await noticesOf(scene, approvalId)(), ({ state }) => state);

    await expect.poll(byState).toMatchObject({
      sent: [{ attempts: 2, problem: null }],
      waiting: [{ attempts: 1, problem: expect.stringContaining('HTTP 429') }],
    });
    const [first, second] = flaky.posts;
    expect([second.headers['webhook-id'], second.body]).toEqual([
      first.headers['webhook-id'],
      first.body,
    ]);
    const [{ attempted_at, retry_at }] = (await byState()).waiting;
    expect(Date.parse(retry_at) - Date.parse(attempted_at)).toBeGreaterThan(1_700_000);

    await admin.decide(approvalId, 'deny');
    const result = ({ workflow }) => workflow.getHandle(`approval-${approvalId}`).result();
    expect(await withTemporal(sluice, result)).toBe('denied');
    expect(await byState()).toMatchObject({ dropped: [{ retry_at: null }] });
  });

  test('is followed to no other address, and is switched off by a 410', async ({ expect }) => {
    using elsewhere = await startHook();
    using hook = await startHook((index) => (index ? 410 : [307, { location: elsewhere.url }]));
    const channel = await addChannel(await addTeam(), { kind: 'webhook', url: hook.url });
    expect(await channel.test()).toMatchObject({
      state: 'failed',
      problem: expect.stringMatching(/redirect/),
    });
    expect(elsewhere.posts).toEqual([]);
    expect((await admin.get(channel.path)).enabled).toBe(true);
    await channel.test();
    expect((await admin.get(channel.path)).enabled).toBe(false);
  });
});

describe.concurrent('mail', () => {
  test('goes to those whose approval would count, and then to who is left', async ({ expect }) => {
    await using scene = await setScene(sluice, TWO);
    using server = await startMailServer();
    const { team } = scene.agent;
    const [first, second, owner] = await Promise.all([team, team, team].map(addLead));
    await Promise.all([addPerson(sluice, { team }), addTeam().then(addLead)]);
    await admin.post('/api/people', {
      name: 'Invited',
      email: 'invited@example.com',
      role: 'admin',
    });
    await admin.patch(`/api/agents/${scene.agent.name}`, { owner: owner.id });
    await addChannel(team, server.target);

    const { approvalId } = await scene.client.call('send', { text: 'confidential' });
    await expect.poll(() => server.mails).toHaveLength(1);
    await first.admin.post(`/api/approvals/${approvalId}/decision`, {
      decision: 'approve',
      note: 'confidential',
    });
    await expect
      .poll(() => server.mails)
      .toMatchObject([
        {
          to: [first.email, second.email].toSorted((a, b) => a.localeCompare(b)),
          subject: `Approval needed: ${scene.agent.name} wants to call send on ${scene.name}`,
          text: expect.stringContaining(`\n${sluice.url}/approvals/${approvalId}\n`),
        },
        { to: [second.email], text: expect.stringContaining('Approvals: 1 of 2') },
      ]);
    expect(JSON.stringify(server.mails)).not.toContain('confidential');
  });

  test('is sent again only to a recipient who was put off', async ({ expect }) => {
    await using scene = await setScene(sluice);
    const { team } = scene.agent;
    const [taken, later, gone] = await Promise.all([team, team, team].map(addLead));
    const codes = { [later.email]: [451], [gone.email]: [550, 550] };
    using server = await startMailServer({ refuse: (address) => codes[address]?.pop() });
    await addChannel(team, server.target);
    const { approvalId } = await scene.client.call('send');
    await expect
      .poll(noticesOf(scene, approvalId))
      .toMatchObject([
        { state: 'sent', attempts: 2, problem: expect.stringContaining('SMTP 550') },
      ]);
    const { notices } = await taken.admin.get(`/api/approvals/${approvalId}`);
    expect(notices[0].problem).toMatch(/^Whoever manages/);
    expect(server.mails.map(({ to }) => to)).toEqual([[taken.email], [later.email]]);
  });

  test.for(['starttls', 'tls'])('signs in over %s', async (security, { expect }) => {
    using server = await startMailServer({
      ...tls,
      password: PASSWORD,
      secure: security === 'tls',
    });
    const login = { ...server.target, security, username: 'mailer' };
    const channel = await addChannel(await addTeam(), { ...login, password: 'a wrong one' });
    expect((await channel.test()).problem).toBe(
      '127.0.0.1 refused the user name or password (SMTP 535).',
    );

    await admin.patch(channel.path, { target: { ...login, password: PASSWORD } });
    await admin.patch(channel.path, { target: { ...login, from: 'other@example.com' } });
    expect(await channel.test()).toMatchObject({ state: 'sent' });
    expect(server.mails).toMatchObject([
      { secure: true, user: 'mailer', to: ['other@example.com'] },
    ]);

    const moved = await admin.request('PATCH', channel.path, {
      target: { ...login, host: 'localhost' },
    });
    expect(moved.body.detail).toMatch(/does not follow/);
  });

  test('is not sent to a server that cannot encrypt, or prove who it is', async ({ expect }) => {
    using plain = await startMailServer();
    using unproven = await startMailServer({ disabledCommands: [] });
    for (const [server, problem] of [
      [plain, /STARTTLS/],
      [unproven, /certificate/],
    ]) {
      const channel = await addChannel(await addTeam(), { ...server.target, security: undefined });
      expect((await channel.test()).problem).toMatch(problem);
      expect(server.mails).toEqual([]);
    }
  });
});

describe.concurrent('any channel', () => {
  test("keeps a server's text as text", async ({ expect }) => {
    const pieces = [
      '<!channel>',
      '<http://a.example|b>',
      '@here',
      '=?utf-8?q?Paid?=',
      '\u202E',
      '\u2028',
      'Bcc: x@example.com',
      '&lt;',
      '*',
      '<b>',
      'é',
    ];
    const name = fc.shuffledSubarray(pieces, { minLength: 2 }).map((chosen) => chosen.join(''));
    const names = [...new Set(await fc.sample(name, { seed: 8, numRuns: 8 }))];
    await using scene = await setScene(sluice, { tools: names.map((one) => actionTool(one)) });
    using slack = await startHook();
    using server = await startMailServer();
    const { team } = scene.agent;
    const lead = await addLead(team);
    await addChannel(team, { kind: 'slack', url: slack.url });
    await addChannel(team, server.target);
    for (const one of names) await scene.client.call(one);
    await expect
      .poll(() => [slack.posts.length, server.mails.length])
      .toEqual([names.length, names.length]);

    const headline = `Approval needed: ${scene.agent.name} wants to call a tool on ${scene.name}`;
    const link = `<${RegExp.escape(sluice.url)}/approvals/\\w+\\|Review the request>`;
    for (const { text, blocks } of slack.posts.map(({ json }) => json)) {
      expect(text).toMatch(new RegExp(`^${headline}\n${link}$`));
      expect(blocks.map((block) => block.text)).toMatchObject([
        { type: 'plain_text', text: expect.not.stringMatching(/[<>\u202E\u2028]/) },
        { text: expect.stringMatching(new RegExp(`^${link}$`)) },
      ]);
    }
    for (const { to, subject, html } of server.mails)
      expect({ to, subject, html }).toEqual({ to: [lead.email], subject: headline });
    const texts = server.mails.map(({ text }) => text).join();
    for (const one of names)
      expect(texts).toContain(`/${one.replace(/[\u202E\u2028]/g, '\uFFFD')} (`);
  });

  test('that hangs or is down holds up no approval', async ({ expect }) => {
    await using scene = await setScene(sluice);
    using silent = await startHook(never);
    using down = await startMailServer();
    down[Symbol.dispose]();
    const { team } = scene.agent;
    await addLead(team);
    await addChannel(team, { kind: 'slack', url: silent.url });
    await addChannel(team, down.target);
    const { approvalId } = await scene.client.call('send');
    await expect.poll(() => silent.posts).toHaveLength(1);
    await expect
      .poll(noticesOf(scene, approvalId))
      .toContainEqual(
        expect.objectContaining({ problem: expect.stringMatching(/Nothing is listening/) }),
      );

    await admin.decide(approvalId, 'approve');
    await expect.poll(() => scene.statusOf(approvalId)).toBe('executed');
    // Its first attempt has still not come back.
    expect(await noticesOf(scene, approvalId)()).toContainEqual(
      expect.objectContaining({ kind: 'slack', attempts: 0 }),
    );
  });

  test('tells people of only so many requests of one agent', async ({ expect }) => {
    await using scene = await setScene(sluice);
    using slack = await startHook();
    using hook = await startHook();
    await addChannel(scene.agent.team, { kind: 'slack', url: slack.url });
    await addChannel(scene.agent.team, { kind: 'webhook', url: hook.url });
    let last;
    for (let n = 0; n < 22; n++) last = await scene.client.call('send', { n });
    await expect
      .poll(() => [hook.posts.length, slack.posts.length], { timeout: 60_000 })
      .toEqual([22, 20]);
    expect(slack.posts.filter(({ body }) => body.includes('only in the console'))).toHaveLength(1);
    expect(await noticesOf(scene, last.approvalId)()).toContainEqual(
      expect.objectContaining({ kind: 'slack', state: 'muted' }),
    );
  });

  test('asks nobody to decide for an agent that is gone', async ({ expect }) => {
    await using scene = await setScene(sluice);
    using hook = await startHook(() => 503);
    await addChannel(scene.agent.team, { kind: 'webhook', url: hook.url });
    const { approvalId } = await scene.client.call('send');
    await admin.delete(`/api/agents/${scene.agent.name}`);
    await expect
      .poll(noticesOf(scene, approvalId), { timeout: 90_000 })
      .toMatchObject([{ state: 'dropped' }]);
  });

  test('reminds once, an hour before the expiry', async ({ expect }) => {
    await using scene = await setScene(sluice);
    using hook = await startHook();
    await addChannel(scene.agent.team, { kind: 'webhook', url: hook.url });
    const { approvalId } = await scene.client.call('send');
    const types = () => hook.posts.map(({ json }) => json.type);
    await expect.poll(types).toEqual(['approval.requested']);

    // As if it had waited long. The workflow is told to look, and its own timer does the rest.
    const expiresAt = new Date(Date.now() + 3_602_000);
    const aged = { $set: { expiresAt, 'record.at': new Date(0) } };
    await sluice.withDatabase((db) =>
      db.collection('approvals').updateOne({ _id: approvalId }, aged),
    );
    await withTemporal(sluice, async ({ workflow }) => {
      const handle = workflow.getHandle(`approval-${approvalId}`);
      await handle.signal('lookAgain');
      await expect.poll(types).toEqual(['approval.requested', 'approval.expiring']);
      await handle.signal('lookAgain');
      await sluice.admin.decide(approvalId, 'deny');
      await handle.result();
    });
    expect(types()).toHaveLength(2);
  });
});

describe.concurrent('setting up', () => {
  test('a team admin keeps to their team, and to public addresses', async ({ expect }) => {
    using hook = await startHook();
    const [team, foreign] = [await addTeam(), await addTeam()];
    const lead = await addLead(team);
    const approver = await addPerson(sluice, {
      teams: [{ team, permissions: ['approvals.decide'] }],
    });
    const target = { kind: 'slack', url: hook.url };
    const theirs = await addChannel(foreign, target);

    const own = await addChannel(team, target, lead.admin);
    expect((await own.test()).problem).toMatch(/Only an admin may connect to a loopback/);
    expect(hook.posts).toEqual([]);
    expect((await lead.admin.get(CHANNELS)).items).toMatchObject([{ name: own.name }]);
    expect((await approver.admin.get(CHANNELS)).items).toEqual([]);

    const mail = { kind: 'email', host: '127.0.0.1', port: 25, from: 'a@example.com' };
    for (const [who, body] of [
      [lead, { target }],
      [lead, { team: foreign, target }],
      [lead, { team, target: mail }],
      [approver, { team, target }],
    ])
      expect((await who.admin.request('POST', CHANNELS, { name: 'no', ...body })).status).toBe(403);
    for (const [method, end, body] of [
      ['GET', ''],
      ['PATCH', '', {}],
      ['DELETE', ''],
      ['POST', '/test'],
      ['POST', '/secret'],
    ])
      expect((await lead.admin.request(method, theirs.path + end, body)).status).toBe(404);

    expect((await admin.request('DELETE', `/api/teams/${foreign}`)).body.detail).toContain(
      theirs.name,
    );
    await admin.delete(theirs.path);
    await admin.delete(`/api/teams/${foreign}`);
  });

  test.for([
    ['is removed', ({ id }) => admin.delete(`/api/people/${id}`)],
    ['loses the right', ({ id }) => admin.patch(`/api/people/${id}`, { teams: [] })],
  ])('a channel is off once whoever entered its address %s', async ([, change], { expect }) => {
    await using scene = await setScene(sluice);
    using hook = await startHook();
    const { team } = scene.agent;
    // As an admin of the organization, they would get the other tests' mail.
    const leaver = await addPerson(sluice, {
      teams: [{ team, permissions: ['approvals.decide'] }],
      permissions: ['organization.settings.manage'],
    });
    const target = { kind: 'webhook', url: hook.url };
    const [entered, redirected, handedOver, onlyToggled] = await Promise.all(
      [leaver.admin, admin, leaver.admin, admin].map((by) => addChannel(team, target, by)),
    );
    await leaver.admin.patch(redirected.path, { target });
    await admin.patch(handedOver.path, { target });
    await leaver.admin.patch(onlyToggled.path, { enabled: true });
    await admin.patch(entered.path, { enabled: true });

    await change(leaver);
    const { approvalId } = await scene.client.call('send');
    await expect
      .poll(async () => new Set((await noticesOf(scene, approvalId)()).map((one) => one.channel)))
      .toEqual(new Set([handedOver.name, onlyToggled.name]));
    expect(await admin.get(entered.path)).toMatchObject({ enabled: false, lapsed: true });
    expect((await admin.patch(entered.path, { enabled: true })).lapsed).toBe(false);
  });

  test.for([
    [{ from: 'b@example.com' }, true],
    [{ host: 'localhost' }, false],
    [{ port: 2 }, false],
  ])(
    'a mail channel edited with %o lapses with its maker: %s',
    async ([edit, lapsed], { expect }) => {
      const team = await addTeam();
      const leaver = await addPerson(sluice, {
        teams: [{ team, permissions: ['approvals.decide'] }],
        permissions: ['organization.settings.manage'],
      });
      const target = { kind: 'email', host: '127.0.0.1', port: 1, from: 'a@example.com' };
      const { path } = await addChannel(team, target, leaver.admin);
      await admin.patch(path, { target: { ...target, ...edit } });
      await admin.delete(`/api/people/${leaver.id}`);
      expect(await admin.get(path)).toMatchObject({ enabled: !lapsed, lapsed });
    },
  );

  test('bad input is refused with its cause', async ({ expect }) => {
    const team = await addTeam();
    const mail = { kind: 'email', host: 'localhost', port: 587, from: 'a@example.com' };
    for (const [target, cause] of [
      [{ kind: 'slack' }, /Enter the address/],
      [{ kind: 'slack', url: 'hooks.example.com/x' }, /starts with https/],
      [{ kind: 'webhook', url: 'file:///tmp/x' }, /starts with https/],
      [{ kind: 'webhook', url: 'https://[' }, /not a valid address/],
      [{ ...mail, host: 'smtp.example.com:587' }, /no scheme and no port/],
      [{ ...mail, from: 'a@example.com\r\nBcc: b@example.com' }, /one e-mail address/],
      [{ ...mail, username: 'a' }, /Enter the password/],
      [{ ...mail, password: 'b' }, /Enter the user name/],
      [{ ...mail, username: 'a', password: 'b', security: 'none' }, /no password unencrypted/],
    ]) {
      const { status, text } = await admin.request('POST', CHANNELS, { name: 'bad', team, target });
      expect([status, text]).toEqual([400, expect.stringMatching(cause)]);
    }
  });
});

test('no secret of a channel is in a reply, the database or the log', async ({ expect }) => {
  using hook = await startHook(() => 403);
  const channel = await addChannel(await addTeam(), { kind: 'webhook', url: ` ${hook.url}\n` });
  const replies = [await channel.test(), await admin.get(`${CHANNELS}?limit=1000`)];
  expect(hook.posts).toMatchObject([{ url: HOOK_PATH }]);
  const traces = searchable([replies, await allDocuments(sluice), sluice.output]);
  expect([HOOK_PATH, PASSWORD, 'whsec_'].filter((secret) => traces.includes(secret))).toEqual([]);
});
