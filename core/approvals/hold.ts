import type { Call } from '../calls/call.ts';
import { decision, type Ending } from '../calls/ending.ts';
import type { Services } from '../services.ts';
import { HoldLine } from './hold-line.ts';
import { type Approval, endingPayload, isOpen } from './model.ts';
import { expireIfDue } from './settle.ts';
import { WAIT_TOOL_NAME } from './wait-tool.ts';

const PROGRESS_EVERY_MS = 10_000;
const WAITING_GRACE_MS = 2_000;
/** Even an agent that does not wait for people expects the result of an answer that it gave. */
const SHORTEST_WAIT_AFTER_ANSWER_MS = 10_000;

/** Keeps an agent's call open until its approval ends or its wait does. The approval goes on. */
export async function holdFor(services: Services, call: Call, asked: Approval): Promise<Ending> {
  const { deserted } = call.request.channel;
  try {
    const waits =
      isOpen(asked) && (call.agent.approvalWaitSeconds > 0 || !!asked.questions?.length);
    const approval = waits
      ? await waitForEnd(services, call, asked)
      : await expireIfDue(services, asked);
    if (isOpen(approval) || deserted.aborted) return stillPending(approval);

    const ending = await services.payloads.read(endingPayload(approval._id, approval.status));
    if (!ending) throw new Error('The outcome is missing');
    // From now on, the same call is a new request.
    if (approval.joinKey)
      await services.approvals.updateIf(approval._id, {}, { $unset: { joinKey: 1 } });
    return ending as unknown as Ending;
  } catch (error) {
    // The request is stored and may yet run, so the agent must not be told that it failed.
    services.log.warn({ err: error, approval: asked._id }, 'An approval could not be read');
    return stillPending(asked);
  }
}

async function waitForEnd(services: Services, call: Call, asked: Approval): Promise<Approval> {
  const { approvals, stopping } = services;
  const { channel } = call.request;
  const waitMs = call.agent.approvalWaitSeconds * 1000;
  let deadline = Date.now() + waitMs;
  const interrupted = AbortSignal.any([channel.deserted, stopping]);
  const showWaiting = (until: number) =>
    approvals.updateIf(asked._id, {}, { waitingUntil: new Date(until) });

  let wake = () => {};
  const onChange = (id?: string) => (id === undefined || id === asked._id) && wake();
  const onInterrupt = () => wake();
  using line = new HoldLine(services, call, asked._id, (wasAnswered) => {
    if (wasAnswered) deadline = Date.now() + Math.max(waitMs, SHORTEST_WAIT_AFTER_ANSWER_MS);
    wake();
  });
  approvals.on('changed', onChange);
  interrupted.addEventListener('abort', onInterrupt);

  let approval = asked;
  try {
    for (let nextBeat = 0; ;) {
      // Armed before the read, so that a change during it is not slept through.
      const woken = Promise.withResolvers<void>();
      wake = woken.resolve;
      if (Date.now() >= nextBeat) {
        nextBeat = Date.now() + PROGRESS_EVERY_MS;
        line.beat(approval);
        await showWaiting(Math.min(deadline, nextBeat + WAITING_GRACE_MS));
      }
      approval = await expireIfDue(services, (await approvals.get(asked._id)) ?? approval);
      if (!isOpen(approval) || interrupted.aborted) return approval;
      await line.follow(approval);
      const endsAt = line.isAsking ? Infinity : deadline;
      if (Date.now() >= endsAt) return approval;

      const expiry = approval.status === 'pending' ? approval.expiresAt.getTime() : Infinity;
      const alarm = setTimeout(wake, Math.min(endsAt, nextBeat, expiry) - Date.now());
      await woken.promise;
      clearTimeout(alarm);
    }
  } finally {
    approvals.off('changed', onChange);
    interrupted.removeEventListener('abort', onInterrupt);
    if (isOpen(approval)) await showWaiting(Date.now());
  }
}

function stillPending({ _id: approvalId, status }: Approval): Ending {
  const standing =
    status === 'pending'
      ? 'This call is waiting for a person to approve it, and has not run yet.'
      : 'This call was decided, and its outcome is not in yet.';
  return decision(
    'approval_pending',
    `${standing} To get its result, call ${WAIT_TOOL_NAME} with {"approval_id": "${approvalId}"}.`,
    { approvalId, reason: 'The agent was told that the approval is still open.' },
  );
}
