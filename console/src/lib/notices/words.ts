import type { Body, Reply } from '../api/types.ts';
import type { Tone } from '../ui/types.ts';

export type Channel = Reply<'GET /api/notice-channels/{name}'>;
export type Delivery = Channel['deliveries'][number];
export type Target = Body<'POST /api/notice-channels'>['target'];
export type Security = NonNullable<Channel['mail']>['security'];

type Labels<Value extends string> = Record<Value, { label: string; tone?: Tone; hint?: string }>;

export const KINDS: Labels<Channel['kind']> = {
  slack: { label: 'Slack', hint: 'Posts to the Slack channel of an incoming webhook.' },
  email: { label: 'E-mail', hint: 'Writes to each person who may approve the request.' },
  webhook: { label: 'Webhook', hint: 'Sends signed JSON to a service of your own.' },
};

export const SECURITIES: Labels<Security> = {
  starttls: { label: 'STARTTLS' },
  tls: { label: 'TLS from the start' },
  none: { label: 'None' },
};

export const EVENTS: Labels<Delivery['event']> = {
  requested: { label: 'New request' },
  second_needed: { label: 'Second approval needed' },
  expiring: { label: 'Reminder' },
  test: { label: 'Test' },
};

const STATES: Labels<Delivery['state']> = {
  waiting: { label: 'Sending', tone: 'accent' },
  sent: { label: 'Sent', tone: 'success' },
  failed: { label: 'Failed', tone: 'danger' },
  dropped: { label: 'Not sent', hint: 'It was no longer needed, or its channel was off.' },
  muted: { label: 'Muted', hint: 'This agent had too many undecided requests.' },
};

export function stateOf({ state, problem }: Delivery): Labels<string>[string] {
  if (problem && state === 'waiting') return { label: 'Retrying', tone: 'warning' };
  if (problem && state === 'sent') return { label: 'Partly sent', tone: 'warning' };
  return problem && state === 'dropped' ? STATES.failed : STATES[state];
}

export function healthOf({
  enabled,
  lapsed,
  deliveries: [latest],
}: Channel): Labels<string>[string] {
  if (lapsed) return { label: 'Lapsed', tone: 'warning' };
  if (!enabled) return { label: 'Off' };
  if (!latest) return { label: 'Not used yet' };
  if (!latest.problem) return { label: 'Working', tone: 'success' };
  return latest.state === 'sent' ? stateOf(latest) : { label: 'Failing', tone: 'danger' };
}
