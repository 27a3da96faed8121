// The authorization code flow, from the button to proven claims.
import type { Configuration } from 'openid-client';
import { objectOrEmpty } from '../../json/value.ts';
import type { Services } from '../../services.ts';
import { newToken } from '../../vault/tokens.ts';
import type { Claims } from './admit.ts';
import { type IdentityProvider, providerOf, SsoRefusal } from './model.ts';
import { configurationOf, networkFailureIn, redirectUriOf } from './provider.ts';

export const ATTEMPT_MS = 10 * 60_000;
const SEALED_AS = 'sign-in attempt';

/** The browser carries it, sealed, so a stranger stores nothing and any replica can finish it. */
export interface Attempt {
  state: string;
  nonce: string;
  verifier: string;
  /** The console's page to go on to. */
  next: string;
  expiresAt: number;
}

type Fields = Record<string, unknown>;

export async function beginSignIn(
  services: Services,
  next: string,
): Promise<{ url: string; sealedAttempt: string }> {
  const client = await import('openid-client');
  const { provider, configuration } = await reachProvider(services);
  const attempt: Attempt = {
    state: newToken(),
    nonce: newToken(),
    verifier: newToken(),
    next,
    expiresAt: Date.now() + ATTEMPT_MS,
  };
  const url = client.buildAuthorizationUrl(configuration, {
    redirect_uri: redirectUriOf(services.settings.publicUrl),
    scope: provider.scope,
    state: attempt.state,
    nonce: attempt.nonce,
    code_challenge: await client.calculatePKCECodeChallenge(attempt.verifier),
    code_challenge_method: 'S256',
  });
  const sealedAttempt = services.vault.seal(JSON.stringify(attempt), SEALED_AS);
  return { url: url.href, sealedAttempt: sealedAttempt.toString('base64url') };
}

export function openAttempt({ vault }: Services, sealed = ''): Attempt | undefined {
  try {
    const attempt = JSON.parse(vault.open(Buffer.from(sealed, 'base64url'), SEALED_AS)) as Attempt;
    return attempt.expiresAt > Date.now() ? attempt : undefined;
  } catch {
    return undefined;
  }
}

/** @param search the query that the provider sent the browser back with */
export async function provenClaims(
  services: Services,
  attempt: Attempt | undefined,
  search: string,
): Promise<Claims> {
  const answer = new URL(redirectUriOf(services.settings.publicUrl) + search);
  if (!attempt || answer.searchParams.get('state') !== attempt.state)
    throw new SsoRefusal('no_attempt');
  if (answer.searchParams.has('error')) throw new SsoRefusal('declined');
  const { provider, configuration } = await reachProvider(services);
  const fields = await redeem(configuration, provider, attempt, answer).catch((error: unknown) => {
    throw refusalFor(error);
  });
  if (provider.mappings.length > 0 && provider.groupsClaim in fieldsOf(fields._claim_names))
    throw new SsoRefusal('too_many_groups');

  const verified = fields.email_verified ?? provider.vouchesForEmail;
  return {
    issuer: provider.issuer,
    subject: String(fields.sub),
    email: textOf(fields.email)?.toLowerCase(),
    isEmailVerified: verified === true || verified === 'true',
    name: textOf(fields.name)?.slice(0, 100),
    groups: [groupsIn(fields, provider)].flat().filter((group) => typeof group === 'string'),
  };
}

async function redeem(
  configuration: Configuration,
  provider: IdentityProvider,
  { state, nonce, verifier }: Attempt,
  answer: URL,
): Promise<Fields> {
  const client = await import('openid-client');
  const tokens = await client.authorizationCodeGrant(configuration, answer, {
    expectedState: state,
    expectedNonce: nonce,
    pkceCodeVerifier: verifier,
    idTokenExpected: true,
  });
  const claims: Fields = { ...tokens.claims() };
  const lacksGroups = provider.mappings.length > 0 && groupsIn(claims, provider) === undefined;
  const isWhole = claims.email !== undefined && claims.email_verified !== undefined && !lacksGroups;
  if (isWhole || !configuration.serverMetadata().userinfo_endpoint) return claims;
  const info = await client.fetchUserInfo(configuration, tokens.access_token, String(claims.sub));
  // An address and its verification count only together.
  const { email, email_verified } =
    (info.email ?? claims.email) === claims.email ? { ...info, ...claims } : info;
  return { ...info, ...claims, email, email_verified };
}

async function reachProvider(
  services: Services,
): Promise<{ provider: IdentityProvider; configuration: Configuration }> {
  const provider = providerOf(services.organization.snapshot);
  if (!provider) throw new SsoRefusal('not_set_up');
  const configuration = await configurationOf(services, provider).catch((error: unknown) => {
    throw refusalFor(error);
  });
  return { provider, configuration };
}

/** Keeps the library's words and the provider's error code for the owner, and no part of a token. */
function refusalFor(thrown: unknown): SsoRefusal {
  const failure = networkFailureIn(thrown);
  if (failure) return new SsoRefusal('unreachable', failure.message);
  const { message, cause, error } = thrown as Error & { error?: string };
  const why = cause instanceof Error ? cause.message : message;
  return new SsoRefusal('bad_answer', error && /^\w{1,40}$/.test(error) ? error : why);
}

/** The claim's name may be a path, such as `realm_access.roles`, or an address with dots in it. */
function groupsIn(claims: Fields, { groupsClaim }: IdentityProvider): unknown {
  const path = groupsClaim.split('.');
  return claims[groupsClaim] ?? path.reduce<unknown>((value, key) => fieldsOf(value)[key], claims);
}

function fieldsOf(value: unknown): Fields {
  return objectOrEmpty(value as Parameters<typeof objectOrEmpty>[0]);
}

function textOf(value: unknown): string | undefined {
  return (typeof value === 'string' && value.trim()) || undefined;
}
