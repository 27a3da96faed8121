// Tells whether a server is a connector already, whatever its name.
import { type ConnectionWithSecrets, readConnectionForm } from '../connectors/connection-form.ts';
import type { LocalPackageForm } from '../connectors/local.ts';
import type { Connector, Header, Scope } from '../connectors/model.ts';
import { packageName } from '../connectors/package-spec.ts';
import { canonicalJson } from '../json/canonical.ts';
import type { Services } from '../services.ts';
import { revealSecret, secretName, type SecretReference } from '../vault/secrets.ts';
import type { Form } from './forms.ts';
import type { Target } from './model.ts';

type Reveal = (reference: SecretReference) => string | undefined;

export interface Installed {
  /** Of every connector, in any scope. */
  names: Set<string>;
  byIdentity: Map<string, string>;
  /** The origin or package of each, by name. */
  sources: Map<string, string | undefined>;
}

/** Knows the connectors that would serve in place of a new one in `scope`. */
export function installedFor({ organization, vault }: Services, scope: Scope): Installed {
  const { connectors, secrets } = organization.snapshot;
  const reveal: Reveal = (reference) => {
    const secret = secrets.get(secretName(reference));
    return secret && revealSecret(vault, secret);
  };
  const all = [...connectors.all()];
  const serving = all.filter(
    (connector) =>
      connector.scope.kind === 'organization' ||
      canonicalJson(connector.scope) === canonicalJson(scope),
  );
  return {
    names: new Set(all.map(({ id }) => id)),
    byIdentity: new Map(
      serving.map((connector) => [storedIdentity(connector, reveal), connector.id]),
    ),
    sources: new Map(
      serving.map(({ id, stdio, connection }) => [
        id,
        stdio ? packageName(stdio) : URL.parse(connection.url)?.origin,
      ]),
    ),
  };
}

export function sourceOf(target: Target): string | undefined {
  return target.kind === 'stdio' ? target.package.name : URL.parse(target.url)?.origin;
}

/** Secrets count, since two accounts on one server are two connectors. A version does not. */
export function identityOf(form: Form): string {
  if ('runner' in form) {
    const values = Object.entries(form.argSecrets ?? {});
    return localIdentity(form, values, form.env);
  }
  const { connection, secrets } = readConnectionForm('import', form, 'admin');
  return remoteIdentity(connection, (reference) => secrets.get(reference));
}

function storedIdentity({ stdio, connection }: Connector, reveal: Reveal): string {
  if (!stdio) return remoteIdentity(connection, reveal);
  const values = stdio.argSecrets.map(({ name, secret }): Entry => [name, reveal(secret) ?? '']);
  return localIdentity(stdio, values, revealed(stdio.env, reveal));
}

type Entry = [name: string, value: string];

function remoteIdentity(connection: ConnectionWithSecrets['connection'], reveal: Reveal): string {
  const { url, urlSecrets, headers, auth } = connection;
  const values = urlSecrets.map(({ name, secret }): Entry => [name, reveal(secret) ?? '']);
  const sent = revealed(headers, reveal).map(({ name, value }) => [name.toLowerCase(), value]);
  if (auth.kind === 'token') sent.push(['authorization', `Bearer ${reveal(auth.token)}`]);
  return canonicalJson([filled(url, values), Object.fromEntries(sent)]);
}

function localIdentity(
  local: Pick<LocalPackageForm, 'runner' | 'package' | 'entry' | 'args'>,
  values: Entry[],
  env: { name: string; value: string }[],
): string {
  return canonicalJson([
    local.runner,
    packageName(local),
    local.entry ?? null,
    local.args.map((argument) => filled(argument, values)),
    Object.fromEntries(env.map(({ name, value }) => [name, value])),
  ]);
}

function revealed(pairs: Header[], reveal: Reveal): { name: string; value: string }[] {
  return pairs.map((pair) => ({
    name: pair.name,
    value: 'secret' in pair ? (reveal(pair.secret) ?? '') : pair.value,
  }));
}

function filled(text: string, values: Entry[]): string {
  return values.reduce(
    (result, [name, value]) => result.replaceAll(`{${name}}`, () => value),
    text,
  );
}
