import type { Body, Connector } from '../api/types.ts';

/** How to reach a server, as it is being typed. */
export interface ConnectionDraft {
  url: string;
  transport: Connector['transport'];
  auth: Connector['auth'];
  token: string;
  oauth: {
    hasOwnApp: boolean;
    clientId: string;
    clientSecret: string;
    storedSecret?: string | null;
    scope: string;
  };
  /** `stored` is the vault's reference, for a secret that is kept while its value is left empty. */
  headers: { name: string; value: string; secret: boolean; stored?: string }[];
  ownAccounts: boolean;
  timeoutSeconds: number;
}

export function blankConnection(): ConnectionDraft {
  return {
    url: '',
    transport: 'auto',
    auth: 'none',
    token: '',
    oauth: oauthDraftOf(null),
    headers: [],
    ownAccounts: false,
    timeoutSeconds: 60,
  };
}

function oauthDraftOf(stored: Connector['oauth']): ConnectionDraft['oauth'] {
  return {
    hasOwnApp: Boolean(stored?.client_id),
    clientId: stored?.client_id ?? '',
    clientSecret: '',
    storedSecret: stored?.client_secret,
    scope: stored?.scope ?? '',
  };
}

export function draftOf({
  url,
  transport,
  auth,
  oauth,
  headers,
  own_accounts,
  timeout_s,
}: Connector): ConnectionDraft {
  return {
    url,
    transport,
    auth,
    token: '',
    oauth: oauthDraftOf(oauth),
    headers: headers.map((header) =>
      header.secret ? { ...header, value: '', stored: header.value } : { ...header },
    ),
    ownAccounts: own_accounts,
    timeoutSeconds: timeout_s,
  };
}

/** Leaves out what the chosen kind of authentication hides, so that nothing unseen is sent. */
export function bodyOf({
  url,
  transport,
  auth,
  token,
  oauth,
  headers,
  ownAccounts,
  timeoutSeconds,
}: ConnectionDraft): Omit<Body<'POST /api/connectors/test'>, 'stdio'> & { url: string } {
  const filled = auth === 'none' ? [] : headers.filter(({ name, value }) => name || value);
  const app = oauth.hasOwnApp
    ? { client_id: oauth.clientId, client_secret: oauth.clientSecret }
    : { client_id: '' };
  return {
    url,
    transport,
    auth,
    oauth: auth === 'oauth' ? { ...app, scope: oauth.scope } : undefined,
    token: (auth === 'token' && token) || undefined,
    headers: filled.map(({ name, value, secret }) => ({ name, value, secret })),
    own_accounts: auth !== 'none' && ownAccounts,
    timeout_s: timeoutSeconds,
  };
}

const GENERIC_LABELS = new Set(['mcp', 'api', 'www']);

/** `https://mcp.example.com/` suggests "example"; a bare address leaves it to the server's name. */
export function suggestedName(url: string, serverName: string): string {
  const host = URL.parse(url.trim())?.hostname ?? '';
  const labels = /\.[a-z]+$/.test(host) ? host.split('.').slice(0, -1) : [];
  return labels.find((label) => !GENERIC_LABELS.has(label)) ?? serverName.split('/').at(-1) ?? '';
}
