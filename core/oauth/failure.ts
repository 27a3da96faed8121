import {
  InsecureTokenEndpointError,
  IssuerMismatchError,
  OAuthError,
  RegistrationRejectedError,
} from '@modelcontextprotocol/client';

/**
 * `outage` may pass. `refused` is an address that Sluice does not dial. `rejected` is the
 * authorization server's final word on a grant or a client. `unusable` is anything else amiss.
 */
export type OAuthFailureKind = 'outage' | 'refused' | 'rejected' | 'unusable';

/** RFC 6749's and RFC 8707's final errors, and the spellings of vendors that have their own. */
const FINAL_ERRORS = new Set([
  'invalid_grant',
  'invalid_client',
  'unauthorized_client',
  'unsupported_grant_type',
  'invalid_scope',
  'invalid_target',
  'access_denied',
  'bad_refresh_token',
  'bad_verification_code',
  'incorrect_client_credentials',
  'invalid_refresh_token',
  'token_revoked',
]);

/** Its message is Sluice's own, and never repeats what a server sent. */
export class OAuthFailure extends Error {
  readonly kind: OAuthFailureKind;
  readonly retryAfterMs: number | undefined;

  constructor(kind: OAuthFailureKind, message: string, retryAfterMs?: number) {
    super(message);
    this.kind = kind;
    this.retryAfterMs = retryAfterMs;
  }
}

/** The SDK's errors quote the reply, which may hold a token, so none of them travels further. */
export function asOAuthFailure(error: unknown, what: string): OAuthFailure {
  if (error instanceof OAuthFailure) return error;
  if (error instanceof OAuthError && FINAL_ERRORS.has(error.code))
    return new OAuthFailure('rejected', `The authorization server answered ${error.code}.`);
  if (error instanceof RegistrationRejectedError) {
    return new OAuthFailure(
      'rejected',
      `The authorization server refused to register Sluice (HTTP ${error.status}). Register an app of your own with the vendor.`,
    );
  }
  if (error instanceof IssuerMismatchError)
    return new OAuthFailure('unusable', `${what} names another issuer than the one expected.`);
  if (error instanceof InsecureTokenEndpointError)
    return new OAuthFailure('unusable', 'The token endpoint does not use https.');
  return new OAuthFailure('unusable', `${what} is not what OAuth prescribes.`);
}
