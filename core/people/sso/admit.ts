// From what the identity provider has proven to a person, with the teams and role of their groups.
import type { Draft } from '../../organization/draft.ts';
import { withoutCredentials } from '../links.ts';
import { addPerson, storePerson } from '../manage.ts';
import type { Membership, Person, Standing } from '../model.ts';
import { type GroupMapping, type IdentityProvider, providerOf, SsoRefusal } from './model.ts';

export interface Claims {
  issuer: string;
  subject: string;
  email?: string;
  isEmailVerified: boolean;
  name?: string;
  groups: string[];
}

const NOTHING: Standing = { role: 'member', teams: [], permissions: [] };

export function admit(draft: Draft, claims: Claims): Person {
  const { issuer, subject, groups } = claims;
  const provider = providerOf(draft.before);
  if (provider?.issuer !== issuer) throw new SsoRefusal('not_set_up');
  const linked = draft.before.people
    .all()
    .find(({ identity }) => identity?.issuer === issuer && identity.subject === subject);
  const person = linked ?? firstSignIn(draft, provider, claims);
  return storePerson(draft, { ...person, ...standingFrom(provider.mappings, groups, person) });
}

/** Only here does the address count. From then on the provider's own id for them does. */
function firstSignIn(draft: Draft, provider: IdentityProvider, claims: Claims): Person {
  const { issuer, subject, email, groups } = claims;
  if (!email || email.length > 254) throw new SsoRefusal('no_email');
  // Also for a new account, since admins go by the address when they give someone more.
  if (!claims.isEmailVerified) throw new SsoRefusal('unverified_email', email);
  const known = draft.before.peopleByEmail.one(email);
  if (known?.identity?.issuer === issuer) throw new SsoRefusal('other_identity', email);

  const joined = {
    identity: { issuer, subject },
    name: (known?.joinedAt ? known.name : claims.name) ?? known?.name ?? email.replace(/@.*/, ''),
    joinedAt: known?.joinedAt ?? new Date().toISOString(),
  };
  if (known?.role === 'owner') return { ...known, ...joined, link: undefined };
  // Nobody checked the address when the account was made, so its password may be someone else's.
  if (known) return { ...withoutCredentials(draft, known), ...joined };
  const isMapped = provider.mappings.some(({ group }) => groups.includes(group));
  if (provider.admits === 'invited' || (provider.admits === 'mapped' && !isMapped))
    throw new SsoRefusal('not_admitted', email);
  return addPerson(draft, { email, ...NOTHING, ...joined });
}

/** The provider decides what some mapping speaks of. All else stays as admins set it. */
function standingFrom(mappings: GroupMapping[], groups: string[], was: Standing): Standing {
  const matched = mappings.filter(({ group }) => groups.includes(group));
  const roleIn = (team?: string) =>
    matched.some((one) => one.team === team && one.role === 'admin') ? 'admin' : 'member';
  const mapsAdmins = mappings.some(({ team, role }) => !team && role === 'admin');
  const mappedTeams = new Set(mappings.map(({ team }) => team));

  const fromGroups = [...new Set(matched.flatMap(({ team }) => team ?? []))].map(
    (team): Membership => ({
      team,
      role: roleIn(team),
      permissions: was.teams.find((own) => own.team === team)?.permissions ?? [],
    }),
  );
  return {
    role: mapsAdmins && was.role !== 'owner' ? roleIn(undefined) : was.role,
    teams: [...was.teams.filter(({ team }) => !mappedTeams.has(team)), ...fromGroups],
    permissions: was.permissions,
  };
}
