// Which notices a pending request is due, and through which channels.
import type { Approval } from '../approvals/model.ts';
import type { Snapshot } from '../organization/snapshot.ts';
import type { CoreSettings, Services } from '../services.ts';
import type { Delivery, NoticeChannel, NoticeEvent } from './model.ts';

/** People hear of this many of an agent's undecided requests in an hour. Webhooks hear of all. */
export const BURST = 20;
const BURST_MS = 3_600_000;

/** Never in the first half of a request's life, when the first notice is still fresh. */
export function reminderTime({ approvalReminderMs }: CoreSettings, approval: Approval): Date {
  const expiry = approval.expiresAt.getTime();
  const halfLife = (expiry - approval.record.at.getTime()) / 2;
  return new Date(expiry - Math.min(approvalReminderMs, halfLife));
}

/** The latest thing to tell. It takes the place of any earlier notice that has not gone out. */
export function newsOf(settings: CoreSettings, approval: Approval, now: Date): NoticeEvent {
  const remindAt = reminderTime(settings, approval);
  const lastConsent = approval.consents.at(-1);
  if (remindAt <= now && !(lastConsent && lastConsent.at > remindAt)) return 'expiring';
  return lastConsent ? 'second_needed' : 'requested';
}

/**
 * Stores what is due, once however often it runs.
 * @returns the ids of the deliveries that wait
 */
export async function planNotices(
  services: Services,
  approval: Approval,
  now: Date,
): Promise<string[]> {
  const { approvals, deliveries, organization, settings } = services;
  const channels = channelsFor(organization.snapshot, approval.record.team);
  if (channels.length === 0) return [];

  const { _id: approvalId, agentUid, expiresAt, restoredAt } = approval;
  const event = newsOf(settings, approval, now);
  const hourBefore = { $gt: new Date(expiresAt.getTime() - BURST_MS), $lt: expiresAt };
  // A request that someone has approved is no longer the agent's word alone.
  const earlier =
    approval.consents.length > 0 ? 0 : await approvals.countOfAgent(agentUid, hourBefore, BURST);
  await deliveries.add(
    channels.map(({ id, uid, target: { kind } }): Delivery => ({
      // A restore opens a request anew, so its notices are new ones.
      _id: [approvalId, event, uid, restoredAt?.getTime() ?? 0].join('_'),
      approvalId,
      channel: id,
      channelUid: uid,
      kind,
      event,
      state: earlier >= BURST && kind !== 'webhook' ? 'muted' : 'waiting',
      createdAt: now,
      attempts: 0,
      isLastOfBurst: earlier === BURST - 1 || undefined,
    })),
  );
  const planned = await deliveries.ofApproval(approvalId);
  return planned.filter(({ state }) => state === 'waiting').map(({ _id }) => _id);
}

/** Every mail channel writes to the same people, so a team's own takes the organization's place. */
function channelsFor({ noticeChannels }: Snapshot, team: string): NoticeChannel[] {
  const covering = noticeChannels
    .all()
    .filter((channel) => channel.enabled && (channel.team ?? team) === team);
  const isMail = ({ target }: NoticeChannel) => target.kind === 'email';
  const hasOwnMail = covering.some((channel) => isMail(channel) && channel.team);
  return covering.filter((channel) => !(hasOwnMail && isMail(channel) && !channel.team));
}
