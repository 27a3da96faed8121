import type { Body, Connector } from '../api/types.ts';

/** How to reach a server, as it is being typed. */
export interface ConnectionDraft {
  url: string;
  transport: Connector['transport'];
  auth: Connector['auth'];
  token: string;
  /** `stored` is the vault's reference, for a secret that is kept while its value is left empty. */
  headers: { name: string; value: string; secret: boolean; stored?: string }[];
  timeoutSeconds: number;
}

export function blankConnection(): ConnectionDraft {
  return { url: '', transport: 'auto', auth: 'none', token: '', headers: [], timeoutSeconds: 60 };
}

export function draftOf({ url, transport, auth, headers, timeout_s }: Connector): ConnectionDraft {
  return {
    url,
    transport,
    auth,
    token: '',
    headers: headers.map((header) =>
      header.secret ? { ...header, value: '', stored: header.value } : { ...header },
    ),
    timeoutSeconds: timeout_s,
  };
}

/** Leaves out what the chosen kind of authentication hides, so that nothing unseen is sent. */
export function bodyOf({
  url,
  transport,
  auth,
  token,
  headers,
  timeoutSeconds,
}: ConnectionDraft): Body<'POST /api/connectors/test'> {
  const filled = auth === 'none' ? [] : headers.filter(({ name, value }) => name || value);
  return {
    url,
    transport,
    auth,
    token: (auth === 'token' && token) || undefined,
    headers: filled.map(({ name, value, secret }) => ({ name, value, secret })),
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
