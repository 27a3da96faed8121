// How a connector's entry becomes a way to its server. The console's own form readers do the work.
import { type ConnectionForm, readConnectionForm } from '../connectors/connection-form.ts';
import { readLocalPackageForm } from '../connectors/local.ts';
import type { Connection, LocalPackage } from '../connectors/model.ts';
import { canonicalJson } from '../json/canonical.ts';
import type { SecretReference } from '../vault/secrets.ts';
import type { Path } from './findings.ts';
import type { ConnectorEntry } from './schema.ts';

export type Server =
  { connection: Connection; stdio?: never } | { stdio: LocalPackage; connection?: never };

export interface ServerWithSecrets {
  server: Server;
  secrets: Map<SecretReference, string>;
}

/** @param path from the connector's entry to the reference */
export type Reveal = (reference: string, path: Path) => string;

/** Stands in for every secret, where only the rest of a server matters. */
export const UNREVEALED: Reveal = () => 'unrevealed';

/** Where a server's secrets end up. Two servers with one address are the same server. */
export function addressOf({ connection, stdio }: Server): string {
  if (connection) return connection.url;
  const { runner, entry, args, egress } = stdio;
  return canonicalJson({ runner, package: stdio.package, entry, args, egress });
}

/** @throws a `Problem` if the server cannot be stored as it is stated */
export function serverOf(entry: ConnectorEntry, reveal: Reveal): ServerWithSecrets {
  const secretAt = (held: { secret: string } | undefined, ...path: Path) =>
    held && reveal(held.secret, [...path, 'secret']);
  const secretsAt = (held: ConnectorEntry['urlSecrets'] = {}, ...path: Path) =>
    Object.fromEntries(namedValues(held, path, reveal).map(({ name, value }) => [name, value]));

  if (entry.stdio) {
    const { stdio, secrets } = readLocalPackageForm(entry.id, {
      ...entry.stdio,
      argSecrets: secretsAt(entry.stdio.argSecrets, 'stdio', 'argSecrets'),
      env: namedValues(entry.stdio.env, ['stdio', 'env'], reveal),
    });
    return { server: { stdio }, secrets };
  }
  const form: ConnectionForm = {
    url: entry.url ?? '',
    urlSecrets: secretsAt(entry.urlSecrets, 'urlSecrets'),
    transport: entry.transport ?? 'auto',
    auth: entry.oauth ? 'oauth' : entry.token ? 'token' : 'none',
    token: secretAt(entry.token, 'token'),
    oauth: entry.oauth && {
      ...entry.oauth,
      clientSecret: secretAt(entry.oauth.clientSecret, 'oauth', 'clientSecret'),
    },
    headers: namedValues(entry.headers, ['headers'], reveal),
    ownAccounts: entry.ownAccounts,
  };
  const { connection, secrets } = readConnectionForm(entry.id, form, 'admin');
  return { server: { connection }, secrets };
}

/** A literal is judged by its name, so one that looks like a secret still goes to the vault. */
function namedValues(
  entries: ConnectorEntry['headers'] = {},
  path: Path,
  reveal: Reveal,
): { name: string; value: string; secret?: true }[] {
  return Object.entries(entries).map(([name, { value = '', secret }]) =>
    secret === undefined
      ? { name, value }
      : { name, value: reveal(secret, [...path, name, 'secret']), secret: true },
  );
}
