import type { z } from 'zod';
import { mayManage } from '../../core/notices/channels.ts';
import type { Delivery, NoticeChannel } from '../../core/notices/model.ts';
import type { Snapshot } from '../../core/organization/snapshot.ts';
import type { Principal } from '../../core/people/model.ts';
import type { Services } from '../../core/services.ts';
import type * as contract from '../contract/notices.ts';

/** @param isPending whether its request still waits. A workflow that ends leaves its retries as they are. */
export function deliveryView(
  delivery: Delivery,
  isPending: boolean,
): z.output<typeof contract.delivery> {
  const { channel, kind, event, attempts } = delivery;
  const state = delivery.state === 'waiting' && !isPending ? 'dropped' : delivery.state;
  return {
    id: delivery._id,
    approval_id: delivery.approvalId ?? null,
    channel,
    kind,
    event,
    state,
    attempts,
    attempted_at: delivery.attemptedAt?.toISOString() ?? null,
    retry_at: (state === 'waiting' && delivery.retryAt?.toISOString()) || null,
    problem: delivery.problem ?? null,
  };
}

/** The cause of a failure names hosts, which are for those who manage the channel. */
export function asSeenBy(viewer: Principal, snapshot: Snapshot, delivery: Delivery): Delivery {
  const channel = snapshot.noticeChannels.get(delivery.channel);
  const isManaged = channel?.uid === delivery.channelUid && mayManage(viewer, channel);
  if (isManaged || !delivery.problem) return delivery;
  return { ...delivery, problem: 'Whoever manages the channel can see what went wrong.' };
}

export async function channelView(
  { approvals, deliveries }: Services,
  { id, uid, team, enabled, lapsed, target, createdAt }: NoticeChannel,
  mostDeliveries = 20,
): Promise<z.output<typeof contract.channel>> {
  const view = async (delivery: Delivery) => {
    const { state, approvalId } = delivery;
    const approval = state === 'waiting' && approvalId ? await approvals.get(approvalId) : null;
    return deliveryView(delivery, approval?.status === 'pending');
  };
  return {
    name: id,
    kind: target.kind,
    team: team ?? null,
    enabled,
    lapsed: lapsed ?? false,
    host: target.host,
    mail:
      target.kind === 'email'
        ? {
            port: target.port,
            security: target.security,
            username: target.username ?? null,
            from: target.from,
          }
        : null,
    created_at: createdAt,
    deliveries: await Promise.all((await deliveries.latestOf(uid, mostDeliveries)).map(view)),
  };
}
