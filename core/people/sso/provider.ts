// Setting the identity provider up, and reaching it.
import { LRUCache } from 'lru-cache';
import type { Configuration, CustomFetch } from 'openid-client';
import { requireTeam } from '../../access/teams.ts';
import { OAuthFailure } from '../../oauth/failure.ts';
import { guardedFetch } from '../../oauth/fetch.ts';
import { Problem } from '../../problem.ts';
import type { Services } from '../../services.ts';
import { type IdentityProvider, providerOf, SSO_ID } from './model.ts';

const LOOPBACK_HOST = /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/;
const DISCOVERY_PATH = /\/\.well-known\/openid-configuration\/?$/;

/** Anyone can begin a sign-in, so that alone must not make Sluice call the provider each time. */
const discovered = new LRUCache<IdentityProvider, Promise<Configuration>>({ max: 4, ttl: 300_000 });
const FAILURE_KEPT_MS = 2_000;

export type ProviderForm = Omit<IdentityProvider, 'id' | 'sealedSecret'> & {
  /** Left out, the stored one stays, but it never follows to another provider or app. */
  clientSecret?: string;
};

export function redirectUriOf(publicUrl: string): string {
  return `${publicUrl}/api/sso/callback`;
}

export async function saveProvider(
  services: Services,
  { clientSecret, ...form }: ProviderForm,
): Promise<IdentityProvider> {
  const { organization, vault } = services;
  const typed = { ...form, id: SSO_ID, issuer: form.issuer.replace(DISCOVERY_PATH, '') } as const;
  const { issuer } = await discover(services, typed).then(
    (configuration) => configuration.serverMetadata(),
    (error: unknown) => {
      throw error instanceof Problem ? error : new Problem(422, 'bad_issuer', whyUnusable(error));
    },
  );
  return organization.change((draft) => {
    for (const { team } of form.mappings) if (team) requireTeam(draft, team);
    const stored = providerOf(draft.before);
    const isSameApp = stored?.issuer === issuer && stored.clientId === form.clientId;
    if (clientSecret === undefined && stored?.sealedSecret && !isSameApp)
      throw Problem.invalid('With another issuer or client ID, enter the client secret again.');
    const entered = clientSecret ? vault.sealAsText(clientSecret, SSO_ID) : undefined;
    const sealedSecret = clientSecret === undefined ? stored?.sealedSecret : entered;
    return draft.put('identityProviders', { ...typed, issuer, sealedSecret });
  });
}

export function configurationOf(
  services: Services,
  provider: IdentityProvider,
): Promise<Configuration> {
  const known = discovered.get(provider);
  if (known) return known;
  const asked = discover(services, provider);
  discovered.set(provider, asked);
  asked.catch(() => discovered.set(provider, asked, { ttl: FAILURE_KEPT_MS }));
  return asked;
}

async function discover(services: Services, provider: IdentityProvider): Promise<Configuration> {
  const client = await import('openid-client');
  const issuer = new URL(provider.issuer);
  if (issuer.protocol !== 'https:' && !LOOPBACK_HOST.test(issuer.hostname))
    throw Problem.invalid('The issuer must be an https address.');

  const { sealedSecret, clientId } = provider;
  const secret = sealedSecret && services.vault.openText(sealedSecret, SSO_ID);
  const authenticate: ReturnType<typeof client.None> = (server, ...request) => {
    const takesBasic =
      server.token_endpoint_auth_methods_supported?.includes('client_secret_basic');
    const withSecret = takesBasic === false ? client.ClientSecretPost : client.ClientSecretBasic;
    return (secret ? withSecret(secret) : client.None())(server, ...request);
  };
  // An owner typed the issuer. Any other host is one that its metadata names.
  const fetchChecked: CustomFetch = (url, { method, headers, body }) => {
    const trust = new URL(url).origin === issuer.origin ? 'admin' : 'public';
    const init = { method, headers, body: body as URLSearchParams | undefined };
    return guardedFetch(services.outbound, trust)(url, init);
  };
  const insecure = issuer.protocol === 'http:' ? [client.allowInsecureRequests] : [];
  return client.discovery(issuer, clientId, undefined, authenticate, {
    [client.customFetch]: fetchChecked,
    execute: [client.enableNonRepudiationChecks, ...insecure],
  });
}

/** Why the provider could not be reached, if that is what went wrong. */
export function networkFailureIn(error: unknown): OAuthFailure | undefined {
  if (error instanceof OAuthFailure) return error;
  return error instanceof Error ? networkFailureIn(error.cause) : undefined;
}

function whyUnusable(error: unknown): string {
  const failure = networkFailureIn(error);
  if (failure) return failure.message;
  return (error as { code?: string }).code === 'OAUTH_JSON_ATTRIBUTE_COMPARISON_FAILED'
    ? 'The provider calls itself by another issuer. Copy it from its OpenID configuration, to the last slash.'
    : 'There is no OpenID configuration under this issuer. Check its path.';
}
