// How a connector's entry becomes a way to its server. The console's own form readers do the work.
import { readConnectionForm } from '../connectors/connection-form.ts';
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
  if (!entry.stdio) return remoteServerOf(entry, reveal);
  const { stdio, secrets } = readLocalPackageForm(entry.id, {
    ...entry.stdio,
    argSecrets: Object.fromEntries(
      namedValues(entry.stdio.argSecrets, ['stdio', 'argSecrets'], reveal).map(
        ({ name, value }) => [name, value],
      ),
    ),
    env: namedValues(entry.stdio.env, ['stdio', 'env'], reveal),
  });
  return { server: { stdio }, secrets };
}

function remoteServerOf(entry: ConnectorEntry, reveal: Reveal): ServerWithSecrets {
  const inUrl = namedValues(entry.urlSecrets, ['urlSecrets'], reveal);
  const slotOf = (name: string): SecretReference => `secret://${entry.id}.url.${name}`;
  const { connection, secrets } = readConnectionForm(
    entry.id,
    {
      url: entry.url ?? '',
      transport: entry.transport ?? 'auto',
      auth: entry.token ? 'token' : 'none',
      token: entry.token && reveal(entry.token.secret, ['token', 'secret']),
      headers: namedValues(entry.headers, ['headers'], reveal),
    },
    'admin',
    new Map(inUrl.map(({ name, value }) => [slotOf(name), value])),
  );

  // The form takes only query values whose key looks secret; a file may put one anywhere.
  const taken = [...connection.urlSecrets];
  for (const { name, value } of inUrl) {
    const placeholder = `{${name}}`;
    for (const { secret } of taken)
      secrets.set(secret, secrets.get(secret)?.replaceAll(placeholder, () => value) ?? '');
    connection.url = connection.url.replaceAll(encodeURI(placeholder), placeholder);
    if (!connection.url.includes(placeholder) || secrets.has(slotOf(name))) continue;
    connection.urlSecrets.push({ name, secret: slotOf(name) });
    secrets.set(slotOf(name), value);
  }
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
