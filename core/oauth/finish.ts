// The second half of an authorization: from the callback to a connector that is discovered.
import { validateAuthorizationResponseIssuer } from '@modelcontextprotocol/client';
import { checkConnector } from '../connectors/check.ts';
import { OWNER_ID } from '../people/model.ts';
import { Problem } from '../problem.ts';
import type { Services } from '../services.ts';
import type { Attempt } from './attempts.ts';
import type { OAuthFailure } from './failure.ts';
import { connectorServedBy, hasLostItsGiver, newGrant } from './model.ts';
import { redeemCode } from './tokens.ts';

const FAULTS = {
  stale: 'This authorization was used already, took over 30 minutes, or its connector changed.',
  wrong_person: 'Someone else began this authorization, and only they can finish it.',
  wrong_issuer: 'The answer came from another authorization server than the one that was asked.',
  denied: 'Access was denied at the authorization server.',
  scope_refused: 'The authorization server refused the scope that was asked for.',
  client_refused: 'The authorization server did not accept the client or its code.',
  unreachable: 'The authorization server could not be reached.',
  failed: 'The authorization server gave no usable answer.',
};

export type CallbackFault = keyof typeof FAULTS;

export class CallbackProblem extends Problem {
  constructor(fault: CallbackFault, cause = '') {
    super(fault === 'wrong_person' ? 403 : 400, fault, `${FAULTS[fault]} ${cause}`.trim());
  }

  /** Whether the callback itself may be forged or replayed. */
  get isSuspect(): boolean {
    return ['stale', 'wrong_person', 'wrong_issuer'].includes(this.code);
  }
}

const FAULT_OF_ERROR = new Map<string | undefined, CallbackFault>([
  ['access_denied', 'denied'],
  ['invalid_scope', 'scope_refused'],
  ['invalid_client', 'client_refused'],
  ['unauthorized_client', 'client_refused'],
  ['temporarily_unavailable', 'unreachable'],
]);
const FAULT_OF_FAILURE: Record<OAuthFailure['kind'], CallbackFault> = {
  outage: 'unreachable',
  refused: 'unreachable',
  rejected: 'client_refused',
  unusable: 'failed',
};

export interface Callback {
  state: string;
  code?: string;
  iss?: string;
  error?: string;
}

/**
 * Stores the grant. The connector's own also discovers the tools, approving none.
 * @throws a `CallbackProblem`
 */
export async function finishAuthorization(
  services: Services,
  { state, code, iss, error }: Callback,
  person: string,
): Promise<void> {
  const { grants, organization, outbound } = services;
  const attempt = await grants.attempts.take(state);
  if (!attempt) throw new CallbackProblem('stale');
  if (attempt.person !== person) throw new CallbackProblem('wrong_person');
  requireIssuer(attempt, iss);
  if (error || !code) throw new CallbackProblem(FAULT_OF_ERROR.get(error) ?? 'failed');

  const { subject, client, scope } = attempt;
  await organization.catchUp();
  const { snapshot } = organization;
  const connector = connectorServedBy(subject, snapshot);
  if (!connector) throw new CallbackProblem('stale');
  const byOperator =
    (person === OWNER_ID && hasLostItsGiver({ authorizedBy: person }, connector, snapshot)) ||
    undefined;
  const issued = await redeemCode(outbound, attempt, { code, iss }).catch(
    ({ kind, message }: OAuthFailure) => {
      services.log.warn(
        { connector: subject.connector, cause: message },
        'An authorization failed',
      );
      throw new CallbackProblem(FAULT_OF_FAILURE[kind], message);
    },
  );
  await grants.add(newGrant(subject, person, { ...issued, byOperator, client, scope }));
  if (subject.person === undefined) await checkConnector(services, subject.connector);
}

/** RFC 9207. It holds for an error too, which another server could have sent. */
function requireIssuer({ client: { metadata } }: Attempt, iss: string | undefined): void {
  try {
    validateAuthorizationResponseIssuer({
      iss,
      expectedIssuer: metadata.issuer,
      issParameterSupported: metadata.authorization_response_iss_parameter_supported === true,
    });
  } catch {
    throw new CallbackProblem('wrong_issuer');
  }
}
