import { tokenHeaderOf } from '../accounts/model.ts';
import type { Grant } from '../oauth/model.ts';
import type { Snapshot } from '../organization/snapshot.ts';
import type { Outbound } from '../outbound/outbound.ts';
import { USER_AGENT } from '../protocol/messages.ts';
import { SandboxLinks } from '../sandbox/links.ts';
import { flipSlash } from '../upstream/discover.ts';
import type { Endpoint } from '../upstream/exchange.ts';
import { UpstreamFailure } from '../upstream/failure.ts';
import { Mask } from '../vault/mask.ts';
import { revealSecret, secretName, type SecretReference } from '../vault/secrets.ts';
import type { Vault } from '../vault/vault.ts';
import type { ConnectionWithSecrets } from './connection-form.ts';
import type { Connection, Connector } from './model.ts';

/** A way to a server with its secrets filled in, and the mask that hides them again. */
export interface Credential {
  endpoint: Endpoint;
  mask: Mask;
  /** The grant whose token it carries. */
  grant?: Grant;
}

function secretsOf({ auth, headers, urlSecrets }: Connection): SecretReference[] {
  const held = [...headers, ...urlSecrets].flatMap((part) => ('secret' in part ? part.secret : []));
  if (auth.kind === 'oauth' && auth.app?.secret) return [auth.app.secret, ...held];
  return auth.kind === 'token' ? [auth.token, ...held] : held;
}

export function secretsOfGrant({ tokens: { access, refresh, retired }, client }: Grant): string[] {
  return [access, refresh, client?.information.client_secret, ...retired].filter(
    (secret) => secret !== undefined,
  );
}

/** Tests, checks and calls all get their headers here, built from nothing that a caller sent. */
export class Credentials {
  readonly outbound: Outbound;
  readonly local: SandboxLinks;
  readonly #snapshot: Snapshot;
  readonly #vault: Vault;
  readonly #forCalls = new WeakMap<
    Connector | Grant,
    { revision: number; connector: Connector; credential: Credential }
  >();

  constructor(snapshot: Snapshot, vault: Vault, outbound: Outbound) {
    this.#snapshot = snapshot;
    this.#vault = vault;
    this.outbound = outbound;
    this.local = new SandboxLinks(snapshot, vault);
  }

  forCall(connector: Connector, grant?: Grant): Credential {
    const { revision } = this.#snapshot;
    const cached = this.#forCalls.get(grant ?? connector);
    if (cached?.revision === revision && cached.connector === connector) return cached.credential;

    if (!connector.connection) return this.local.require(connector);
    const credential = this.prepare(this.reveal(connector.connection), grant);
    if (connector.discovery?.flipsSlash)
      credential.endpoint.url = flipSlash(credential.endpoint.url);
    this.#forCalls.set(grant ?? connector, { revision, connector, credential });
    return credential;
  }

  reveal(connection: Connection): ConnectionWithSecrets {
    const secrets = new Map<SecretReference, string>();
    for (const reference of secretsOf(connection)) {
      const secret = this.#snapshot.secrets.get(secretName(reference));
      if (secret) secrets.set(reference, revealSecret(this.#vault, secret));
    }
    return { connection, secrets };
  }

  prepare({ connection, secrets }: ConnectionWithSecrets, grant?: Grant): Credential {
    const valueOf = (reference: SecretReference): string => {
      const value = secrets.get(reference);
      if (value === undefined)
        throw new UpstreamFailure('unauthorized', `${reference} is not in the vault.`, false);
      return value;
    };
    const headers: Record<string, string> = { ...USER_AGENT };
    for (const header of connection.headers) {
      headers[header.name.toLowerCase()] =
        'secret' in header ? valueOf(header.secret) : header.value;
    }
    if (connection.auth.kind === 'token')
      headers.authorization = `Bearer ${valueOf(connection.auth.token)}`;
    const tokenHeader = grant && tokenHeaderOf(connection);
    if (tokenHeader) headers[tokenHeader.toLowerCase()] = grant.tokens.access;
    else if (grant) headers.authorization = `Bearer ${grant.tokens.access}`;
    const url = connection.urlSecrets.reduce(
      (text, { name, secret }) => text.replaceAll(`{${name}}`, encodeURIComponent(valueOf(secret))),
      connection.url,
    );
    return {
      endpoint: {
        url: new URL(url),
        headers,
        dispatcher: this.outbound.dispatcher(connection.trust),
      },
      mask: new Mask([...secrets.values(), ...(grant ? secretsOfGrant(grant) : [])]),
      grant,
    };
  }
}
