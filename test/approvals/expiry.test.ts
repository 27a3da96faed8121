import { setTimeout as sleep } from 'node:timers/promises';
import { describe, test } from 'vitest';
import { setScene, sluiceForFile } from '../support/scene.ts';
import { withTemporal } from '../support/traces.ts';

const sluice = await sluiceForFile({
  env: { SLUICE_APPROVAL_EXPIRY_S: '1', SLUICE_APPROVAL_COLLECT_S: '1' },
});

describe.concurrent('a request that nobody answers', () => {
  test('is expired, never denied, in the result, the record and the list', async ({ expect }) => {
    await using scene = await setScene(sluice, { agent: { approval_wait_s: 50 } });
    const { code, approvalId, text } = await scene.client.call('send');
    expect(code).toBe('approval_expired');
    expect(text).not.toContain('denied');
    expect(await scene.approvals()).toMatchObject([{ status: 'expired', decision: null }]);
    expect(await scene.records()).toMatchObject([{ error_code: 'approval_expired' }]);

    const late = await sluice.admin.request('POST', `/api/approvals/${approvalId}/decision`, {
      decision: 'approve',
    });
    expect(late).toMatchObject({ status: 409, body: { code: 'approval_expired' } });
    expect(scene.upstream.calls).toEqual([]);
  });

  test('is expired by its workflow, and is not joined after its time', async ({ expect }) => {
    await using scene = await setScene(sluice);
    const { approvalId } = await scene.client.call('send');
    await expect.poll(scene.records).toMatchObject([{ error_code: 'approval_expired' }]);
    const result = ({ workflow }) => workflow.getHandle(`approval-${approvalId}`).result();
    expect(await withTemporal(sluice, result)).toBe('expired');

    await sleep(1_100);
    expect((await scene.client.call('send')).approvalId).not.toBe(approvalId);
    expect((await scene.client.collect(approvalId)).code).toBe('approval_expired');
  });
});
