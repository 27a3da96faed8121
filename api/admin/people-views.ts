import type { z } from 'zod';
import type { Snapshot } from '../../core/organization/snapshot.ts';
import { type ApiToken, holds, type Person, type Principal } from '../../core/people/model.ts';
import { permissionBeyond } from '../../core/people/permissions.ts';
import type * as contract from '../contract/people.ts';

const statusOf = ({ joinedAt }: Person) => (joinedAt ? 'active' : 'invited');
const namesOf = (rows: { id: string }[]) => rows.map(({ id }) => id).toSorted();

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
