import { checkTimeout } from '../connectors/check.ts';
import { headerValueFault } from '../connectors/headers.ts';
import type { Connector, RemoteConnector } from '../connectors/model.ts';
import { probe } from '../connectors/probe.ts';
import { introduce, invite } from '../oauth/begin.ts';
import { connectorServedBy, newGrant, subjectOf, usesOAuth } from '../oauth/model.ts';
import { Problem } from '../problem.ts';
import type { Services } from '../services.ts';
import { tokenHeaderOf } from './model.ts';

/** @returns the address at which the person gives their consent */
export async function authorizeAccount(
  services: Services,
  connector: RemoteConnector,
  person: string,
): Promise<string> {
  if (!usesOAuth(connector))
    throw Problem.conflict('not_oauth', 'This connector takes a token of your own, not OAuth.');
  const target = services.credentials.reveal(connector.connection);
  const earlier = await services.grants.read(connector, person);
  const introduction = await introduce(services, target, earlier);
  return invite(services, connector, introduction, person, subjectOf(connector, person));
}

/** Tries the token first, so that a slip never replaces one that works. */
export async function enterToken(
  { credentials, grants, organization }: Services,
  connector: RemoteConnector,
  person: string,
  typed: string,
): Promise<void> {
  if (usesOAuth(connector))
    throw Problem.conflict('uses_oauth', 'This connector uses OAuth: authorize your account.');
  const header = tokenHeaderOf(connector.connection);
  const access = header ? typed.trim() : typed.trim().replace(/^Bearer +/i, '');
  const fault = headerValueFault(header ?? 'Authorization', access);
  if (fault) throw Problem.invalid(fault);

  const grant = newGrant(subjectOf(connector, person), person, { tokens: { access, retired: [] } });
  const found = await probe(credentials, credentials.reveal(connector.connection), {
    timeoutSeconds: checkTimeout(connector.timeoutSeconds),
    grant,
  });
  if (!found.ok) {
    // The cause is a diagnostic, which is for admins.
    const { code } = found.error;
    const refusal = 'The server refused this token.';
    const outage = 'The server gave no usable answer, so the token could not be tried.';
    throw new Problem(
      422,
      code,
      `${code === 'unauthorized' ? refusal : outage} Nothing was saved.`,
    );
  }
  await organization.catchUp();
  if (!connectorServedBy(grant, organization.snapshot))
    throw Problem.conflict('stale', 'The connector changed while the token was tried.');
  await grants.add(grant);
}

export async function disconnectAccount(
  { grants }: Services,
  connector: Connector,
  person: string,
): Promise<void> {
  const grant = await grants.read(connector, person);
  if (!grant)
    throw new Problem(404, 'not_found', `No such account is connected to ${connector.id}.`);
  await grants.disconnect(grant);
}
