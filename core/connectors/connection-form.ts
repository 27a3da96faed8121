// Turns what a person typed into a connection, with every secret split off for the vault.
import { requireOwnAccountsFit } from '../accounts/model.ts';
import type { Trust } from '../outbound/address.ts';
import { Problem } from '../problem.ts';
import type { SecretReference } from '../vault/secrets.ts';
import { headerNameFaults, headerValueFault, isAlwaysSecret, looksSecret } from './headers.ts';
import type { Auth, Connection, Header } from './model.ts';
import {
  type KeepSecret,
  parseServerUrl,
  takeUrlSecrets,
  takeUserInfo,
  withPathSecrets,
} from './server-url.ts';

const APP_SECRET = 'client-secret';

export interface ConnectionForm {
  url: string;
  /** The values of `{name}` in the url's path or query. They go to the vault. */
  urlSecrets?: Record<string, string>;
  transport: Connection['transport'];
  auth: Auth['kind'];
  token?: string;
  /** With no `clientId`, Sluice introduces itself to the authorization server. */
  oauth?: { clientId?: string; clientSecret?: string; scope?: string };
  headers: { name: string; value?: string; secret?: boolean }[];
  ownAccounts?: boolean;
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
  entered: ConnectionForm,
  trust: Trust,
  kept: ReadonlyMap<SecretReference, string> = new Map(),
): ConnectionWithSecrets {
  const secrets = new Map<SecretReference, string>();
  const keep: KeepSecret = (slot, typed, missing) => {
    const reference: SecretReference = `secret://${connector}.${slot}`;
    // A script that sends back the reference it read means "unchanged".
    const value = typed && typed !== reference ? typed : kept.get(reference);
    if (!value) throw Problem.invalid(missing);
    secrets.set(reference, value);
    return reference;
  };

  // An address from a registry is published, so nothing in its path is secret.
  const form = trust === 'admin' ? withPathSecrets(entered) : entered;
  const url = parseServerUrl(form.url);
  const headers = [...form.headers, ...takeUserInfo(url)];
  const auth = readAuth({ ...form, headers }, keep, kept.has(appSecretOf(connector)));
  const connection = {
    ...takeUrlSecrets(url, form, keep),
    transport: form.transport,
    auth,
    headers: readHeaders(headers, keep),
    ownAccounts: form.ownAccounts || undefined,
    trust,
  };
  requireOwnAccountsFit(connection);
  return { connection, secrets };
}

/** A secret stays while its field is left empty, but never follows to another address or app. */
export function readConnectionEdit(
  connector: string,
  { connection: stored, secrets }: ConnectionWithSecrets,
  edit: { form: Partial<ConnectionForm>; trust: Trust },
): ConnectionWithSecrets & { moves: boolean } {
  const before = formOf(stored);
  const form = { ...before, ...edit.form };
  const { clientId = before.oauth?.clientId, scope = before.oauth?.scope } = edit.form.oauth ?? {};
  form.oauth = form.auth === 'oauth' ? { ...edit.form.oauth, clientId, scope } : edit.form.oauth;
  const moves = parseServerUrl(form.url).href !== parseServerUrl(stored.url).href;
  const kept = new Map(moves ? [] : secrets);

  const app = stored.auth.kind === 'oauth' ? stored.auth.app : undefined;
  const keepsApp =
    app?.secret &&
    app.clientId === form.oauth?.clientId?.trim() &&
    !form.oauth.clientSecret?.trim();
  if (keepsApp && moves) throw Problem.invalid('The client secret must be entered again.');
  if (!keepsApp) kept.delete(appSecretOf(connector));

  const read = readConnectionForm(connector, form, moves ? edit.trust : stored.trust, kept);
  // A secret that was not entered again stays bound to its token endpoint.
  if (keepsApp && read.connection.auth.kind === 'oauth') read.connection.auth.app = app;
  return { ...read, moves };
}

/** The form that would give this connection again, with its secrets left empty. */
function formOf({ url, transport, auth, headers, ownAccounts }: Connection): ConnectionForm {
  return {
    url,
    transport,
    ownAccounts,
    auth: auth.kind,
    oauth: auth.kind === 'oauth' ? { clientId: auth.app?.clientId, scope: auth.scope } : undefined,
    headers: headers.map((header) =>
      'secret' in header ? { name: header.name, secret: true } : { ...header, secret: false },
    ),
  };
}

export function appSecretOf(connector: string): SecretReference {
  return `secret://${connector}.${APP_SECRET}`;
}

function readAuth(form: ConnectionForm, keep: KeepSecret, keepsAppSecret: boolean): Auth {
  if (form.token && form.auth !== 'token')
    throw Problem.invalid(`A token was given but auth is "${form.auth}": set auth to "token".`);
  if (form.auth !== 'oauth' && Object.values(form.oauth ?? {}).some(Boolean))
    throw Problem.invalid(
      `OAuth settings were given but auth is "${form.auth}": set it to "oauth".`,
    );
  if (form.auth === 'none' || form.auth === 'headers') {
    if (form.auth === 'headers' && form.headers.length === 0)
      throw Problem.invalid('Auth is "headers", but no header was given.');
    return { kind: form.headers.length > 0 ? 'headers' : 'none' };
  }
  if (form.headers.some(({ name }) => name.trim().toLowerCase() === 'authorization')) {
    throw Problem.invalid('A token is sent as the Authorization header, so give one or the other.');
  }
  if (form.auth === 'oauth') return readOAuth(form.oauth ?? {}, keep, keepsAppSecret);
  const token = form.token?.trim().replace(/^Bearer +/i, '');
  refuse(token && headerValueFault('Authorization', token));
  return {
    kind: 'token',
    token: keep('token', token, 'Auth is "token", so the token must be entered.'),
  };
}

function readOAuth(
  typed: NonNullable<ConnectionForm['oauth']>,
  keep: KeepSecret,
  keepsAppSecret: boolean,
): Auth {
  const clientId = typed.clientId?.trim();
  const clientSecret = typed.clientSecret?.trim();
  const scope = typed.scope?.trim().replace(/\s+/g, ' ') || undefined;
  if (/[^ -~]/.test([clientId, clientSecret, scope].join('')))
    throw Problem.invalid('A client ID, client secret or scope takes printable ASCII only.');
  if (!clientId) {
    if (clientSecret)
      throw Problem.invalid('A client secret was given, so give its client ID too.');
    return { kind: 'oauth', scope };
  }
  const secret =
    clientSecret || keepsAppSecret
      ? keep(APP_SECRET, clientSecret, 'The client secret must be entered.')
      : undefined;
  return { kind: 'oauth', app: { clientId, secret }, scope };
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

function refuse(fault: string | undefined): void {
  if (fault) throw Problem.invalid(fault);
}
