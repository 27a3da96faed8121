import type { z } from 'zod';
import type { Snapshot } from '../../core/organization/snapshot.ts';
import { maySeeConnector } from '../../core/people/connectors.ts';
import {
  type ApiToken,
  BY_ROLE,
  GRANTABLE_PERMISSIONS,
  holds,
  type Person,
  type Principal,
  type Role,
  TEAM_PERMISSIONS,
  type TeamRole,
} from '../../core/people/model.ts';
import { BY_TEAM_ROLE, permissionBeyond } from '../../core/people/permissions.ts';
import type { Services } from '../../core/services.ts';
import { compareNames } from '../../core/words.ts';
import type * as contract from '../contract/people.ts';

const statusOf = ({ joinedAt }: Person) => (joinedAt ? 'active' : 'invited');
const namesOf = (rows: { id: string }[]) => rows.map(({ id }) => id).toSorted(compareNames);

const beyond = (role: Role) => GRANTABLE_PERMISSIONS.filter((one) => !BY_ROLE[role].includes(one));
const beyondInTeam = (role: TeamRole) =>
  TEAM_PERMISSIONS.filter((one) => !BY_TEAM_ROLE[role].includes(one));

export const EXTRAS_BY_ROLE = {
  organization: { owner: beyond('owner'), admin: beyond('admin'), member: beyond('member') },
  team: { admin: beyondInTeam('admin'), member: beyondInTeam('member') },
};

export function personView(
  snapshot: Snapshot,
  viewer: Principal,
  person: Person,
): z.output<typeof contract.person> {
  const { id, name, email, role, teams, permissions } = person;
  return {
    id,
    name,
    email,
    role,
    teams,
    permissions,
    status: statusOf(person),
    has_password: person.passwordHash !== undefined,
    uses_sso: person.identity !== undefined,
    link_expires_at: person.link?.expiresAt ?? null,
    manageable: holds(viewer, 'people.manage') && !permissionBeyond(viewer, person),
    agents: namesOf(snapshot.agentsByOwner.all(id)),
    connectors: namesOf(snapshot.connectorsByOwner.all(id)),
    created_at: person.createdAt,
  };
}

/** The shared connectors whose authorization stands or falls with this person. */
export function authorizedConnectors(
  { organization, grants }: Services,
  viewer: Principal,
  person: Person,
): string[] {
  return namesOf(
    organization.snapshot.connectors.all().filter((connector) => {
      if (connector.scope.kind === 'personal' || !maySeeConnector(viewer, connector)) return false;
      const grant = grants.held(connector);
      return grant?.authorizedBy === person.id && !grant.byOperator;
    }),
  );
}

export function memberViews(person: Person, team: string): z.output<typeof contract.member>[] {
  const { id, name, email } = person;
  return person.teams
    .filter((own) => own.team === team)
    .map(({ role, permissions }) => ({
      id,
      name,
      email,
      status: statusOf(person),
      role,
      permissions,
    }));
}

export function apiTokenView(token: ApiToken): z.output<typeof contract.apiToken> {
  const { id, name, hint, createdAt, expiresAt = null } = token;
  return { id, name, hint, created_at: createdAt, expires_at: expiresAt };
}
