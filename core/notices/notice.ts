// What a notice says. It has a link to the request, and never an argument or a note.
import { approvalsNeeded, awaitedApprovers, standingConsents } from '../approvals/approvers.ts';
import type { Approval } from '../approvals/model.ts';
import { MAY_HAVE_RUN } from '../approvals/restored.ts';
import type { JsonObject } from '../json/value.ts';
import type { Services } from '../services.ts';
import type { Delivery, NoticeEvent } from './model.ts';
import { BURST } from './plan.ts';

export interface Notice {
  /** The same on every attempt, so that a receiver can drop a repeat. */
  id: string;
  /** Made of Sluice's words and plain names alone, so it is safe in a header or a preview. */
  headline: string;
  /** May hold a server's text. */
  lines: string[];
  link: { label: string; url: string };
  /** For a webhook. */
  payload: JsonObject;
  /** For mail. */
  recipients: string[];
}

const OPENINGS: Record<NoticeEvent, string> = {
  requested: 'Approval needed',
  second_needed: 'Second approval needed',
  expiring: 'Approval expires soon',
  test: 'Test notice from Sluice',
};

/** Nothing that a mail or chat program could decode, link or read as a mention. */
const PLAIN_NAME = /^[\w-]{1,64}$/;
/** What could break a line, hide text or turn it round. */
const INVISIBLE = /(?! )[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}]/gu;

export function approvalNotice(services: Services, approval: Approval, delivery: Delivery): Notice {
  const { snapshot } = services.organization;
  const { _id: id, connector, tool, actionType, expiresAt } = approval;
  const { agent, team, resource } = approval.record;
  const url = `${services.settings.publicUrl}/approvals/${id}`;
  const needed = approvalsNeeded(snapshot, approval);
  const given = standingConsents(snapshot, approval).length;
  const called = PLAIN_NAME.test(tool) ? tool : 'a tool';
  return {
    id: delivery._id,
    headline: `${OPENINGS[delivery.event]}: ${agent} wants to call ${called} on ${connector}`,
    lines: [
      `Agent: ${agent}, of team ${team}`,
      `Tool: ${connector}/${tool.replace(INVISIBLE, '\uFFFD')} (${actionType.replace('_', ' ')})`,
      ...(approval.restoredAt ? [MAY_HAVE_RUN] : []),
      ...(needed > 1 ? [`Approvals: ${given} of ${needed}`] : []),
      `Expires: ${expiresAt.toISOString().slice(0, 16).replace('T', ' ')} UTC`,
      ...(delivery.isLastOfBurst
        ? [
            `${BURST} requests that this agent made within an hour are waiting. Any further ones are only in the console.`,
          ]
        : []),
    ],
    link: { label: 'Review the request', url },
    payload: payloadOf(`approval.${delivery.event}`, delivery, {
      id,
      url,
      agent,
      team,
      resource,
      connector,
      tool,
      action_type: actionType,
      approvals_needed: needed,
      approvals_given: given,
      may_have_run: approval.restoredAt !== undefined,
      expires_at: expiresAt.toISOString(),
    }),
    recipients: awaitedApprovers(snapshot, approval).map(({ email }) => email),
  };
}

export function testNotice({ settings }: Services, delivery: Delivery, recipient: string): Notice {
  const url = `${settings.publicUrl}/notices/${delivery.channel}`;
  return {
    id: delivery._id,
    headline: OPENINGS.test,
    lines: [`The channel ${delivery.channel} works. Nothing needs your approval.`],
    link: { label: 'Open the channel', url },
    payload: payloadOf('channel.test', delivery, { channel: delivery.channel, url }),
    recipients: [recipient],
  };
}

function payloadOf(type: string, { createdAt }: Delivery, data: JsonObject): JsonObject {
  return { type, timestamp: createdAt.toISOString(), data };
}
