import { hasItsAgent } from '../approvals/approvers.ts';
import type { Services } from '../services.ts';
import { newId } from '../storage/ids.ts';
import type { Attempt, Delivery, NoticeChannel } from './model.ts';
import { approvalNotice, type Notice, testNotice } from './notice.ts';
import { newsOf } from './plan.ts';
import { secretsOf } from './secrets.ts';
import { sendMail } from './senders/mail.ts';
import { sendToSlack } from './senders/slack.ts';
import { sendToWebhook } from './senders/webhook.ts';

const FIRST_RETRY_MS = 2_000;
const LONGEST_RETRY_MS = 3_600_000;
/** About a day's worth. */
const MOST_ATTEMPTS = 30;

/**
 * One attempt, with the channel and the people as they are now.
 * @returns the milliseconds until the next, if one is needed
 */
export async function deliverNotice(services: Services, id: string): Promise<number | undefined> {
  const { approvals, deliveries, organization, settings } = services;
  const [delivery] = await Promise.all([deliveries.get(id), organization.catchUp()]);
  if (delivery?.state !== 'waiting' || !delivery.approvalId) return undefined;
  const approval = await approvals.get(delivery.approvalId);
  const channel = organization.snapshot.noticeChannels.get(delivery.channel);

  const now = new Date();
  const isWanted =
    approval?.status === 'pending' &&
    approval.expiresAt > now &&
    hasItsAgent(organization.snapshot, approval) &&
    !isOvertaken(delivery, newsOf(settings, approval, now)) &&
    channel?.uid === delivery.channelUid &&
    channel.enabled;
  if (!isWanted) {
    await deliveries.replace({ ...delivery, state: 'dropped', retryAt: undefined });
    return undefined;
  }

  const notice = approvalNotice(services, approval, delivery);
  const recipients = notice.recipients.filter((address) => !delivery.reached?.includes(address));
  const attempt = await send(services, channel, { ...notice, recipients });
  const retries = attempt.result === 'retry' && delivery.attempts + 1 < MOST_ATTEMPTS;
  const retryInMs = retries ? pauseAfter(delivery.attempts, attempt) : undefined;
  await keep(services, delivery, attempt, retryInMs);
  return retryInMs;
}

/** Sent once and at once, so that whoever set the channel up sees how it went. */
export function sendTest(
  services: Services,
  channel: NoticeChannel,
  recipient: string,
): Promise<Delivery> {
  const delivery: Delivery = {
    _id: newId(),
    channel: channel.id,
    channelUid: channel.uid,
    kind: channel.target.kind,
    event: 'test',
    state: 'waiting',
    createdAt: new Date(),
    attempts: 0,
  };
  return send(services, channel, testNotice(services, delivery, recipient)).then((attempt) =>
    keep(services, delivery, attempt),
  );
}

/** A worker whose clock is behind the planner's must not take a reminder for old news. */
function isOvertaken({ event }: Delivery, news: Delivery['event']): boolean {
  return event !== news && event !== 'expiring';
}

async function send(services: Services, channel: NoticeChannel, notice: Notice): Promise<Attempt> {
  const { deliveries, outbound, vault } = services;
  const { uid, target } = channel;
  using slot = deliveries.takeSlot(uid);
  if (!slot) return { result: 'retry', problem: 'Too many earlier notices are still under way.' };
  const means = { outbound, secrets: secretsOf(vault, uid) };
  if (target.kind === 'email') return await sendMail(means, target, notice);
  if (target.kind === 'slack') return await sendToSlack(means, target, notice);
  return await sendToWebhook(means, target, notice);
}

function pauseAfter(earlierAttempts: number, { retryAfterMs = 0 }: Attempt): number {
  const backOff = FIRST_RETRY_MS * 3 ** earlierAttempts;
  const jitter = 1 + Math.random() / 5;
  return Math.round(Math.min(LONGEST_RETRY_MS, Math.max(backOff, retryAfterMs)) * jitter);
}

async function keep(
  { deliveries, organization }: Services,
  delivery: Delivery,
  { result, problem, reached = [] }: Attempt,
  retryInMs?: number,
): Promise<Delivery> {
  if (result === 'gone') {
    await organization.change((draft) => {
      const channel = draft.get('noticeChannels', delivery.channel);
      if (channel?.uid === delivery.channelUid)
        draft.put('noticeChannels', { ...channel, enabled: false });
    });
  }
  const allReached = [...(delivery.reached ?? []), ...reached];
  const lastState = result === 'sent' || allReached.length > 0 ? 'sent' : 'failed';
  const attempted: Delivery = {
    ...delivery,
    state: retryInMs === undefined ? lastState : 'waiting',
    attempts: delivery.attempts + 1,
    attemptedAt: new Date(),
    retryAt: retryInMs === undefined ? undefined : new Date(Date.now() + retryInMs),
    problem,
    reached: retryInMs === undefined ? undefined : allReached,
  };
  await deliveries.replace(attempted);
  return attempted;
}
