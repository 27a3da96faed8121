// Turns what a person typed into a connection, with every secret split off for the vault.
import { unescape } from 'node:querystring';
import type { Trust } from '../outbound/address.ts';
import { Problem } from '../problem.ts';
import type { SecretReference } from '../vault/secrets.ts';
import { headerNameFaults, headerValueFault, isAlwaysSecret, looksSecret } from './headers.ts';
import type { Auth, Connection, Header } from './model.ts';

export interface ConnectionForm {
  url: string;
  transport: Connection['transport'];
  auth: Auth['kind'];
  token?: string;
  headers: { name: string; value?: string; secret?: boolean }[];
}

export interface ConnectionWithSecrets {
  connection: Connection;
  secrets: Map<SecretReference, string>;
}

/**
 * @param kept the values that a field left empty falls back to; never those of another address
 */
export function readConnectionForm(
  connector: string,
  form: ConnectionForm,
  trust: Trust,
  kept: ReadonlyMap<SecretReference, string> = new Map(),
): ConnectionWithSecrets {
  const secrets = new Map<SecretReference, string>();
  const keep: KeepSecret = (slot, typed, missing) => {
    const reference: SecretReference = `secret://${connector}.${slot}`;
    const value = typed || kept.get(reference);
    if (!value) throw Problem.invalid(missing);
    secrets.set(reference, value);
    return reference;
  };

  const url = parseServerUrl(form.url);
  const headers = [...form.headers, ...takeUserInfo(url)];
  const auth = readAuth({ ...form, headers }, keep);
  const connection = {
    ...takeQuerySecrets(url, keep),
    transport: form.transport,
    auth,
    headers: readHeaders(headers, keep),
    trust,
  };
  return { connection, secrets };
}

/** The form that would give this connection again, with its secrets left empty. */
export function formOf({ url, transport, auth, headers }: Connection): ConnectionForm {
  return {
    url,
    transport,
    auth: auth.kind,
    headers: headers.map((header) =>
      'secret' in header ? { name: header.name, secret: true } : { ...header, secret: false },
    ),
  };
}

export function parseServerUrl(text: string): URL {
  const url = URL.parse(text.trim());
  if (url?.protocol === 'ws:' || url?.protocol === 'wss:') {
    throw Problem.invalid(
      "MCP does not run over WebSocket: use the server's http or https address.",
    );
  }
  if (url?.protocol !== 'http:' && url?.protocol !== 'https:') {
    throw Problem.invalid('The url must be a whole address that starts with https:// or http://.');
  }
  url.hash = '';
  return url;
}

type KeepSecret = (slot: string, typed: string | undefined, missing: string) => SecretReference;

function readAuth(form: ConnectionForm, keep: KeepSecret): Auth {
  if (form.auth !== 'token') {
    if (form.token)
      throw Problem.invalid(`A token was given but auth is "${form.auth}": set auth to "token".`);
    if (form.auth === 'headers' && form.headers.length === 0)
      throw Problem.invalid('Auth is "headers", but no header was given.');
    return { kind: form.headers.length > 0 ? 'headers' : 'none' };
  }
  if (form.headers.some(({ name }) => name.trim().toLowerCase() === 'authorization')) {
    throw Problem.invalid('A token is sent as the Authorization header, so give one or the other.');
  }
  const token = form.token?.trim().replace(/^Bearer +/i, '');
  refuse(token && headerValueFault('Authorization', token));
  return {
    kind: 'token',
    token: keep('token', token, 'Auth is "token", so the token must be entered.'),
  };
}

function readHeaders(typed: ConnectionForm['headers'], keep: KeepSecret): Header[] {
  refuse([...headerNameFaults(typed.map(({ name }) => name.trim())).values()].join(' '));
  return typed.map((header) => {
    const name = header.name.trim();
    const value = header.value?.trim() ?? '';
    const isSecret = isAlwaysSecret(name) || (header.secret ?? looksSecret(name));
    if (value || !isSecret) refuse(headerValueFault(name, value));
    if (!isSecret) return { name, value };
    return {
      name,
      secret: keep(
        `header.${name.toLowerCase()}`,
        value,
        `The value of header ${name} must be entered.`,
      ),
    };
  });
}

/** `https://user:password@host` means Basic authentication. */
function takeUserInfo(url: URL): ConnectionForm['headers'] {
  if (!url.username && !url.password) return [];
  const pair = unescape(`${url.username}:${url.password}`);
  url.username = url.password = '';
  return [{ name: 'Authorization', value: `Basic ${Buffer.from(pair).toString('base64')}` }];
}

function takeQuerySecrets(url: URL, keep: KeepSecret): Pick<Connection, 'url' | 'urlSecrets'> {
  const urlSecrets: Connection['urlSecrets'] = [];
  const pairs = url.search
    .slice(1)
    .split('&')
    .map((pair) => {
      const [, key = '', value] = /^([^=]+)=(.+)$/.exec(pair) ?? [];
      if (!value || !looksSecret(key)) return pair;
      const name = urlSecrets.some((known) => known.name === key)
        ? `${key}-${urlSecrets.length}`
        : key;
      const typed = value === `{${name}}` ? undefined : unescape(value);
      urlSecrets.push({
        name,
        secret: keep(`url.${name}`, typed, `The value of ${key} in the url must be entered.`),
      });
      return `${key}={${name}}`;
    });
  url.search = pairs.join('&');
  return { url: url.href, urlSecrets };
}

function refuse(fault: string | undefined): void {
  if (fault) throw Problem.invalid(fault);
}
