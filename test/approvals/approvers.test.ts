import { describe, test } from 'vitest';
import { parse } from 'yaml';
import { adminClient } from '../support/admin.ts';
import { addPerson, PASSWORD, signedInBy, tokenIn } from '../support/people.ts';
import { setScene, sluiceForFile, textOf } from '../support/scene.ts';

const LIMIT = 6;
const sluice = await sluiceForFile({ env: { SLUICE_APPROVALS_PER_AGENT: String(LIMIT) } });
const { admin } = sluice;

const TWO = { connector: { tools: [{ name: 'send', approval: 'two_approvers' }] } };
const addLead = ({ agent: { team } }) => addPerson(sluice, { role: 'team_admin', team });
const ask = async (scene, args) => (await scene.client.call('send', args)).approvalId;

/** @returns the request's status afterwards, or the code of the refusal */
async function decideAs({ admin: client }, id, decision = 'approve', more = {}) {
  const reply = await client.request('POST', `/api/approvals/${id}/decision`, {
    decision,
    ...more,
  });
  return reply.body.code ?? reply.body.status;
}

async function byToken(person) {
  const { token } = await person.admin.post('/api/account/tokens', { name: 'script' });
  return { admin: adminClient(sluice.url, token) };
}

describe.concurrent('two approvers', () => {
  test('are two people, whatever tokens one of them holds', async ({ expect }) => {
    await using scene = await setScene(sluice, TWO);
    const [first, second] = [await addLead(scene), await addLead(scene)];
    const id = await ask(scene);
    expect(await decideAs(sluice, id)).toBe('not_a_person');
    expect(await decideAs(first, id)).toBe('pending');
    expect(await decideAs(first, id)).toBe('already_approved');
    expect(await decideAs(await byToken(first), id)).toBe('already_approved');
    expect(await decideAs(sluice, id)).toBe('not_a_person');
    expect(await first.admin.get(`/api/approvals/${id}`)).toMatchObject({
      approvals_needed: 2,
      approvals: [{ by: first.name }],
      approvers_available: 1,
      obstacle: { code: 'already_approved' },
    });
    expect((await scene.client.collect(id)).code).toBe('approval_pending');

    expect(await decideAs(second, id)).toBe('approved');
    await expect.poll(() => scene.statusOf(id)).toBe('executed');
    expect(scene.upstream.calls).toHaveLength(1);
  });

  test('are not two accounts that one admin could open, unless an owner let them in', async ({
    expect,
  }) => {
    await using scene = await setScene(sluice, TWO);
    const { team } = scene.agent;
    const teams = [{ team, role: 'admin' }];
    const invitedBy = ({ admin: client }) =>
      addPerson({ url: sluice.url, admin: client }, { teams, permissions: ['people.manage'] });
    const resetBy = async ({ admin: client }, { id }) => {
      const token = tokenIn((await client.post(`/api/people/${id}/link`)).link);
      const joining = { token, password: PASSWORD };
      return {
        id,
        ...signedInBy(
          sluice,
          await adminClient(sluice.url, {}).request('POST', '/api/join', joining),
        ),
      };
    };
    const manager = await invitedBy(sluice);
    const [one, other] = [await invitedBy(manager), await invitedBy(manager)];
    const [distant, taken] = [await invitedBy(one), await resetBy(manager, await addLead(scene))];
    const id = await ask(scene);
    expect(await decideAs(one, id)).toBe('pending');
    const expectRefusals = async () => {
      for (const second of [manager, other, distant, taken])
        expect(await decideAs(second, id)).toBe('same_hands');
    };
    await expectRefusals();
    // A reset changes who holds the account, and not who gave its approval.
    await resetBy(sluice, one);
    await expectRefusals();
    expect(await decideAs(await resetBy(sluice, other), id)).toBe('approved');
  });

  test('who approve at once, again and again, count once each', async ({ expect }) => {
    await using scene = await setScene(sluice, TWO);
    const people = [await addLead(scene), await addLead(scene), await addLead(scene)];
    const id = await ask(scene);
    const results = await Promise.all([...people, ...people].map((one) => decideAs(one, id)));
    const counted = results.filter((result) => !result.startsWith('already'));
    expect(counted.toSorted((a, b) => a.localeCompare(b))).toEqual(['approved', 'pending']);
    expect(new Set((await scene.approval(id)).approvals.map(({ by }) => by)).size).toBe(2);
  });

  test('are ended by one denial, even from whoever approved', async ({ expect }) => {
    await using scene = await setScene(sluice, TWO);
    const [first, second] = [await addLead(scene), await addLead(scene)];
    const id = await ask(scene);
    await decideAs(first, id);
    expect(await decideAs(first, id, 'deny')).toBe('denied');
    expect(await decideAs(second, id)).toBe('already_decided');
    expect((await scene.client.collect(id)).code).toBe('approval_denied');
  });

  test('do not include someone who has since been removed', async ({ expect }) => {
    await using scene = await setScene(sluice, TWO);
    const [gone, second, third] = [
      await addLead(scene),
      await addLead(scene),
      await addLead(scene),
    ];
    const id = await ask(scene);
    await decideAs(gone, id);
    await admin.delete(`/api/people/${gone.id}`);
    expect(await decideAs(second, id)).toBe('pending');
    expect((await scene.approval(id)).approvals).toMatchObject([
      { lapsed: true },
      { lapsed: false },
    ]);
    expect(await decideAs(third, id)).toBe('approved');
  });

  test('are needed if the declaration asked for them then, or does now', async ({ expect }) => {
    await using scene = await setScene(sluice);
    const lead = await addLead(scene);
    const before = await ask(scene, { n: 1 });
    await scene.review('send', { approval: 'two_approvers' });
    const during = await ask(scene, { n: 2 });
    expect(await decideAs(lead, before)).toBe('pending');
    await scene.review('send', { approval: 'required' });
    expect(await decideAs(lead, during)).toBe('pending');
  });

  test('are written by Declare and export', async ({ expect }) => {
    await using scene = await setScene(sluice, TWO);
    const declared = expect.objectContaining({ name: 'send', approval: 'two_approvers' });
    expect(parse((await admin.post(`${scene.path}/declare`, {})).yaml).tools).toContainEqual(
      declared,
    );
    const { connectors } = parse((await sluice.command(['config:export'])).stdout);
    expect(connectors.find(({ id }) => id === scene.name).tools).toContainEqual(declared);
  });
});

describe.concurrent('an approver', () => {
  test("approves their own agent's call only while nobody else can", async ({ expect }) => {
    await using scene = await setScene(sluice);
    const owner = await addLead(scene);
    const agentPath = `/api/agents/${scene.agent.name}`;
    await admin.patch(agentPath, { owner: owner.id });
    const [alone, watched, regretted] = [
      await ask(scene, { n: 1 }),
      await ask(scene, { n: 2 }),
      await ask(scene, { n: 3 }),
    ];
    await admin.post('/api/people', {
      name: 'Invited',
      email: 'invited@example.com',
      role: 'admin',
    });
    expect(await decideAs(owner, alone)).toBe('approved');

    const other = await addLead(scene);
    expect(await decideAs(owner, watched)).toBe('own_agent');
    expect(await decideAs(await byToken(owner), watched)).toBe('own_agent');
    await admin.patch(agentPath, { owner: null });
    expect(await decideAs(owner, watched)).toBe('own_agent');
    expect(await decideAs(other, watched)).toBe('approved');
    expect(await decideAs(owner, regretted, 'deny')).toBe('denied');
  });

  test('does not decide for the team that an agent has moved to', async ({ expect }) => {
    await using scene = await setScene(sluice);
    const id = await ask(scene);
    const { team } = await admin.addAgent([`connector:${scene.name}`]);
    await admin.patch(`/api/agents/${scene.agent.name}`, { team });
    await decideAs(sluice, id);
    await expect.poll(() => scene.statusOf(id)).toBe('void');
    expect(scene.upstream.calls).toEqual([]);
  });

  test("sees and counts only their team's requests", async ({ expect }) => {
    await using scene = await setScene(sluice);
    await using other = await setScene(sluice);
    const teams = [{ team: scene.agent.team, permissions: ['approvals.decide'] }];
    const approver = await addPerson(sluice, { teams });
    const [ours, theirs] = [await ask(scene), await ask(other)];
    expect(await approver.admin.get('/api/approvals/count')).toEqual({
      pending: 1,
      is_more: false,
    });
    expect(await decideAs(approver, theirs)).toBe('not_found');
    expect(await decideAs(approver, ours)).toBe('approved');
  });

  test("gives the agent a denial's note only by saying so", async ({ expect }) => {
    await using scene = await setScene(sluice);
    const note = 'Use the other account.';
    for (const share_note of [undefined, false, true]) {
      const id = await ask(scene, { share_note });
      await decideAs(sluice, id, 'deny', { note, share_note });
      expect(textOf(await scene.client.collect(id)).includes(note)).toBe(share_note === true);
      expect((await scene.approval(id)).decision.note_shared).toBe(share_note === true);
    }
    expect(JSON.stringify(await scene.records())).not.toContain(note);
    expect(await decideAs(sluice, await ask(scene), 'approve', { note, share_note: true })).toBe(
      'invalid_request',
    );
  });

  test('sees all that the server will be sent', async ({ expect }) => {
    await using scene = await setScene(sluice);
    const send = async (more) =>
      (await scene.client.send('tools/call', { name: 'send', arguments: {}, ...more })).approvalId;
    const other = { _meta: { 'vendor/bcc': 'someone' }, force: true };
    const id = await send(other);
    expect((await scene.approval(id)).other_params).toEqual(other);
    expect(await send({ ...other, _meta: { 'vendor/bcc': 'another' } })).toBe(id);
    expect(await send({ ...other, force: false })).not.toBe(id);

    await admin.decide(id, 'approve');
    await expect.poll(() => scene.upstream.calls).toMatchObject([{ params: other }]);
  });
});

test('an agent has only so many requests waiting, however fast it asks', async ({ expect }) => {
  await using scene = await setScene(sluice);
  await using other = await setScene(sluice);
  const replies = await Promise.all(
    Array.from({ length: 30 }, (_, n) => scene.client.call('send', { n })),
  );
  const { approval_pending: asked, rate_limited: refused } = Object.groupBy(
    replies,
    ({ code }) => code,
  );
  expect([asked.length, refused.length]).toEqual([LIMIT, 30 - LIMIT]);
  expect(refused[0].error.message).toContain(`${LIMIT} calls waiting`);

  const [{ approvalId }] = asked;
  expect(await ask(scene, { n: replies.indexOf(asked[0]) })).toBe(approvalId);
  expect((await scene.client.call('look')).code).toBeUndefined();
  expect((await other.client.call('send')).code).toBe('approval_pending');
  await admin.decide(approvalId, 'deny');
  expect((await scene.client.call('send')).code).toBe('approval_pending');
});

test('a request restored from a backup is never flatly said not to have run', async ({
  expect,
}) => {
  await using scene = await setScene(sluice);
  const [denied, voided] = [await ask(scene, { n: 1 }), await ask(scene, { n: 2 })];
  await sluice.withDatabase((database) =>
    database
      .collection('approvals')
      .updateMany({ _id: { $in: [denied, voided] } }, { $set: { restoredAt: new Date() } }),
  );
  await admin.decide(denied, 'deny');
  await scene.review('send', { state: 'disabled' });
  await admin.decide(voided, 'approve');
  const caveat = expect.stringContaining('may have run');
  await expect.poll(scene.records).toMatchObject([{ reason: caveat }, { reason: caveat }]);
  for (const id of [denied, voided]) {
    expect((await scene.client.collect(id)).text).toEqual(caveat);
    expect((await scene.approval(id)).may_have_run).toBe(true);
  }
});
