import type { CallbackFault } from '../../../../core/oauth/finish.ts';
import type { Connector } from '../api/types.ts';
import type { Tone } from '../ui/types.ts';

export type Authorization = NonNullable<Connector['authorization']>;

export const GRANT_STATES: Record<Authorization['state'], { label: string; tone?: Tone }> = {
  none: { label: 'Not authorized', tone: 'warning' },
  active: { label: 'Authorized', tone: 'success' },
  retrying: { label: 'Renewal is failing', tone: 'warning' },
  expired: { label: 'Expired', tone: 'danger' },
};

export const CLIENT_KINDS: Record<NonNullable<Authorization['client']>, string> = {
  own_app: 'Your own app',
  metadata_document: 'Sluice’s client metadata document',
  registered: 'Registered by Sluice',
};

const CALLBACK_ADVICE = new Map<string, string>(
  Object.entries({
    stale: 'That link was used already or is over 30 minutes old. Authorize once more.',
    wrong_person: 'Someone else began it, and only they could finish it. Begin one of your own.',
    wrong_issuer: 'The answer came from another authorization server, so Sluice discarded it.',
    denied: 'Access was denied on the vendor’s site. Nothing was changed.',
    scope_refused: 'The vendor refused the scope. Edit the connector to ask for another.',
    client_refused:
      'The vendor did not accept the client. With an app of your own, check its ID, secret and redirect address.',
    unreachable: 'Sluice could not reach the authorization server. Its log has the cause.',
    failed: 'The authorization server gave no usable answer. Try again.',
  } satisfies Record<CallbackFault, string>),
);

export function callbackAdvice(fault: string): string | undefined {
  return CALLBACK_ADVICE.get(fault);
}
