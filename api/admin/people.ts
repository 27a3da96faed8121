import { rowOrNotFound } from '../../core/organization/draft.ts';
import type { Snapshot } from '../../core/organization/snapshot.ts';
import { createApiToken } from '../../core/people/api-tokens.ts';
import { invite, type IssuedLink, issueLink, joinAddress } from '../../core/people/links.ts';
import { editPerson, manageable, setMembership } from '../../core/people/manage.ts';
import type { Person, Principal } from '../../core/people/model.ts';
import { hashPassword } from '../../core/people/passwords.ts';
import { demand, forbidden } from '../../core/people/permissions.ts';
import { removePerson } from '../../core/people/remove.ts';
import { requirePasswordAllowed } from '../../core/people/sso/model.ts';
import { Problem } from '../../core/problem.ts';
import type { Services } from '../../core/services.ts';
import { pageOf } from '../../core/storage/paging.ts';
import { newToken } from '../../core/vault/tokens.ts';
import type * as contract from '../contract/people.ts';
import { given, type Handlers, listOf } from './handler.ts';
import { searchFor } from './search.ts';
import {
  apiTokenView,
  authorizedConnectors,
  EXTRAS_BY_ROLE,
  memberViews,
  personView,
} from './people-views.ts';
import { attemptOf, openSession } from './principal.ts';

/** Wherever a route names a person, it takes their id or their e-mail address. */
function findPerson(snapshot: Snapshot, name: string): Person {
  const person = snapshot.peopleByEmail.one(name.trim().toLowerCase());
  return person ?? rowOrNotFound(snapshot, 'people', name);
}

function accountOf({ organization }: Services, { id, via }: Principal): Person {
  if (via === 'admin_token')
    throw new Problem(404, 'no_account', "The admin token is nobody's account.");
  return rowOrNotFound(organization.snapshot, 'people', id);
}

/** A token that could make credentials would outlive its own revocation. */
function requireSession({ via }: Principal): void {
  if (via !== 'session') throw forbidden('Sign in to the console to do this; a token cannot.');
}

function linkView({ organization, settings }: Services, viewer: Principal, issued: IssuedLink) {
  return {
    ...personView(organization.snapshot, viewer, issued.person),
    link: joinAddress(settings.publicUrl, issued.token),
  };
}

export const peopleHandlers: Handlers<typeof contract.peopleRoutes> = {
  'GET /api/roles': () => EXTRAS_BY_ROLE,

  'GET /api/people': ({ query, principal, services }) => {
    const { snapshot } = services.organization;
    const isSought = searchFor(query.search);
    const found = snapshot.people.all().filter(({ name, email }) => isSought(name, email));
    const page = pageOf(found, query);
    return listOf(
      page,
      page.items.map((person) => personView(snapshot, principal, person)),
    );
  },

  'POST /api/people': async ({ body, principal, services }) => {
    const invited = { ...body, name: body.name ?? body.email.replace(/@.*/, '') };
    const issued = await services.organization.change((draft) => invite(draft, principal, invited));
    return linkView(services, principal, issued);
  },

  'GET /api/people/{id}': ({ params, principal, services }) => {
    const { snapshot } = services.organization;
    const person = findPerson(snapshot, params.id);
    return {
      ...personView(snapshot, principal, person),
      authorized_connectors: authorizedConnectors(services, principal, person),
    };
  },

  'PATCH /api/people/{id}': async ({ params, body, principal, services: { organization } }) => {
    const person = await organization.change((draft) =>
      editPerson(draft, principal, findPerson(draft.before, params.id).id, given(body)),
    );
    return personView(organization.snapshot, principal, person);
  },

  'POST /api/people/{id}/link': async ({ params, principal, services }) => {
    const issued = await services.organization.change((draft) => {
      const person = manageable(principal, findPerson(draft.before, params.id));
      if (person.id === principal.id && principal.via !== 'admin_token')
        throw Problem.invalid('Change your own password under Account.');
      return issueLink(draft, person, principal);
    });
    return linkView(services, principal, issued);
  },

  'DELETE /api/people/{id}': ({ params, principal, services }) =>
    removePerson(services, principal, findPerson(services.organization.snapshot, params.id).id),

  'GET /api/teams/{id}/members': ({ params, query, principal, services }) => {
    const { snapshot } = services.organization;
    const { id } = rowOrNotFound(snapshot, 'teams', params.id);
    demand(principal, 'team.members.manage', { team: id });
    const members = snapshot.people.all().filter(({ teams }) => teams.some((t) => t.team === id));
    const page = pageOf(members, query);
    return listOf(
      page,
      page.items.flatMap((person) => memberViews(person, id)),
    );
  },

  'PUT /api/teams/{id}/members/{person}': async ({ params, body, principal, services }) => {
    const { id, name, email, joinedAt } = await services.organization.change((draft) => {
      const { id: team } = draft.require('teams', params.id);
      return setMembership(draft, principal, findPerson(draft.before, params.person), team, body);
    });
    return { id, name, email, status: joinedAt ? 'active' : 'invited', ...body };
  },

  'DELETE /api/teams/{id}/members/{person}': async ({ params, principal, services }) => {
    await services.organization.change((draft) => {
      const { id: team } = draft.require('teams', params.id);
      setMembership(draft, principal, findPerson(draft.before, params.person), team);
    });
  },

  'GET /api/account': ({ principal, services }) =>
    personView(services.organization.snapshot, principal, accountOf(services, principal)),

  'PATCH /api/account': async ({ body, principal, services }) => {
    const person = await services.organization.change((draft) =>
      draft.put('people', { ...accountOf(services, principal), name: body.name }),
    );
    return personView(services.organization.snapshot, principal, person);
  },

  'PUT /api/account/password': async ({ body, principal, services, ctx }) => {
    requireSession(principal);
    const checked = accountOf(services, principal);
    requirePasswordAllowed(services.organization.snapshot, checked);
    const attempt = attemptOf(ctx, services, checked.email);
    if (!(await services.sessions.attempts.isRight(checked, body.current_password, attempt)))
      throw new Problem(403, 'wrong_password', 'The current password is wrong.');
    const passwordHash = await hashPassword(body.password);
    const person = await services.organization.change((draft) =>
      draft.put('people', {
        ...accountOf(services, principal),
        passwordHash,
        sessionStamp: newToken(),
      }),
    );
    await openSession(ctx, services, person);
  },

  'GET /api/account/tokens': ({ query, principal, services }) => {
    const { id } = accountOf(services, principal);
    const page = pageOf(services.organization.snapshot.apiTokensByPerson.all(id), query);
    return listOf(page, page.items.map(apiTokenView));
  },

  'POST /api/account/tokens': async ({ body, principal, services }) => {
    requireSession(principal);
    const { apiToken, token } = await services.organization.change((draft) =>
      createApiToken(draft, principal.id, { name: body.name, days: body.expires_in_days }),
    );
    return { ...apiTokenView(apiToken), token };
  },

  'DELETE /api/account/tokens/{id}': ({ params, principal, services }) =>
    services.organization.change((draft) => {
      if (draft.get('apiTokens', params.id)?.person !== accountOf(services, principal).id)
        throw Problem.notFound('API token', params.id);
      draft.remove('apiTokens', params.id);
    }),
};
