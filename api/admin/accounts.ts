import type { z } from 'zod';
import { reaches } from '../../core/access/grants.ts';
import { authorizeAccount, disconnectAccount, enterToken } from '../../core/accounts/connect.ts';
import { accountStateOf, tokenHeaderOf } from '../../core/accounts/model.ts';
import type { Connector, RemoteConnector } from '../../core/connectors/model.ts';
import { type Grant, usesOAuth, usesOwnAccounts } from '../../core/oauth/model.ts';
import { rowOrNotFound } from '../../core/organization/draft.ts';
import { managesConnector, maySeeConnector } from '../../core/people/connectors.ts';
import type { Principal } from '../../core/people/model.ts';
import { Problem } from '../../core/problem.ts';
import type { Services } from '../../core/services.ts';
import { pageOf } from '../../core/storage/paging.ts';
import { compareNames } from '../../core/words.ts';
import type * as contract from '../contract/accounts.ts';
import { type Handlers, listOf } from './handler.ts';

type Account = z.output<typeof contract.account>;

function agentsOf({ organization: { snapshot } }: Services, id: string, connector: Connector) {
  return snapshot.agentsByOwner.all(id).filter((agent) => reaches(snapshot, agent, connector));
}

/** An account stays in sight after its person has left the connector's team, to be disconnected. */
function isOffered(
  services: Services,
  principal: Principal,
  connector: Connector,
): connector is RemoteConnector {
  if (!usesOwnAccounts(connector)) return false;
  const { scope } = connector;
  if (scope.kind === 'personal') return scope.owner === principal.id;
  return (
    maySeeConnector(principal, connector) ||
    agentsOf(services, principal.id, connector).length > 0 ||
    services.grants.held(connector, principal.id) !== undefined
  );
}

function offered(services: Services, principal: Principal, name: string): RemoteConnector {
  const connector = services.organization.snapshot.connectors.get(name);
  if (connector && isOffered(services, principal, connector)) return connector;
  throw new Problem(404, 'not_found', `No connector "${name}" takes an account of your own.`);
}

function standingView(grant: Grant | undefined): Pick<Account, 'state' | 'connected_at'> {
  return {
    state: accountStateOf(grant),
    connected_at: grant ? new Date(grant.authorizedAt).toISOString() : null,
  };
}

function accountView(services: Services, connector: RemoteConnector, person: string): Account {
  const grant = services.grants.held(connector, person);
  return {
    connector: connector.id,
    host: new URL(connector.connection.url).host,
    way: usesOAuth(connector) ? 'oauth' : 'token',
    token_header: tokenHeaderOf(connector.connection) ?? null,
    ...standingView(grant),
    scope: grant?.scope ?? null,
    missing_scope: grant?.missingScope ?? null,
    used_by: agentsOf(services, person, connector)
      .map((agent) => agent.id)
      .toSorted(compareNames),
  };
}

export const accountHandlers: Handlers<typeof contract.accountRoutes> = {
  'GET /api/accounts': ({ query, principal, services }) => {
    const all = services.organization.snapshot.connectors.all();
    const page = pageOf(
      all.filter((connector) => isOffered(services, principal, connector)),
      query,
    );
    return listOf(
      page,
      page.items.map((connector) => accountView(services, connector, principal.id)),
    );
  },

  'POST /api/accounts/{connector}/authorize': async ({ params, principal, services }) => {
    const connector = offered(services, principal, params.connector);
    try {
      return { authorize_url: await authorizeAccount(services, connector, principal.id) };
    } catch (error) {
      const isDiagnostic = error instanceof Problem && error.code !== 'not_oauth';
      if (!isDiagnostic || managesConnector(principal, connector)) throw error;
      const advice = 'Try again, or ask an admin, who is shown the cause.';
      throw new Problem(
        error.status,
        error.code,
        `The vendor's sign-in is not available. ${advice}`,
      );
    }
  },

  'PUT /api/accounts/{connector}': async ({ params, body, principal, services }) => {
    const connector = offered(services, principal, params.connector);
    await enterToken(services, connector, principal.id, body.token);
    return accountView(services, connector, principal.id);
  },

  'DELETE /api/accounts/{connector}': ({ params, principal, services }) =>
    disconnectAccount(services, offered(services, principal, params.connector), principal.id),

  'GET /api/connectors/{name}/accounts': ({ params, query, services }) => {
    const { snapshot } = services.organization;
    const grants = services.grants.ownAccountsOn(
      rowOrNotFound(snapshot, 'connectors', params.name),
    );
    const page = pageOf(
      grants.map((grant) => ({ uid: grant.authorization, grant })),
      query,
    );
    return listOf(
      page,
      page.items.map(({ grant }) => {
        const { name = 'Owner', email = null } = snapshot.people.get(grant.authorizedBy) ?? {};
        return { person: grant.authorizedBy, name, email, ...standingView(grant) };
      }),
    );
  },

  'DELETE /api/connectors/{name}/accounts/{person}': ({ params, services }) => {
    const connector = rowOrNotFound(services.organization.snapshot, 'connectors', params.name);
    return disconnectAccount(services, connector, params.person);
  },
};
