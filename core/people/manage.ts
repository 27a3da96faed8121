// Adding people and changing what they may do.
import { requireTeam } from '../access/teams.ts';
import { lapseChannelsOf } from '../notices/channels.ts';
import type { Draft } from '../organization/draft.ts';
import { Problem } from '../problem.ts';
import { newId } from '../storage/ids.ts';
import { newToken } from '../vault/tokens.ts';
import type { Membership, Person, Principal, Standing } from './model.ts';
import { belongsTo, demand, forbidden, permissionBeyond } from './permissions.ts';
import { SSO_ID } from './sso/model.ts';

type NewPerson = Omit<Person, 'id' | 'uid' | 'createdAt' | 'sessionStamp'> & { id?: string };

/** An owner who was only invited may never come, and does not count. */
export function isOwner({ role, joinedAt }: Person): boolean {
  return role === 'owner' && joinedAt !== undefined;
}

export function addPerson(draft: Draft, person: NewPerson): Person {
  requireFreeEmail(draft, person.email);
  requireTeams(draft, person);
  const uid = newId();
  const createdAt = new Date().toISOString();
  return draft.add('people', { id: uid, uid, createdAt, sessionStamp: newToken(), ...person });
}

/** Stores a changed person. Their agents and notice channels do not outlast their right to them. */
export function storePerson(draft: Draft, person: Person): Person {
  const was = draft.require('people', person.id);
  if (person.email !== was.email) requireFreeEmail(draft, person.email);
  if (!isOwner(person)) requireAnotherOwner(draft, was);
  requireTeams(draft, person);
  for (const { id, team } of draft.before.agentsByOwner.all(person.id))
    if (belongsTo(was, team) && !belongsTo(person, team)) draft.remove('agents', id);
  draft.put('people', person);
  lapseChannelsOf(draft, person.id);
  return person;
}

export function editPerson(
  draft: Draft,
  editor: Principal,
  id: string,
  edit: Partial<Standing & Pick<Person, 'name' | 'email'>>,
): Person {
  const person = { ...manageable(editor, draft.require('people', id)), ...edit };
  requireGrantable(editor, person);
  return storePerson(draft, person);
}

/** With no membership, takes the person out of the team. */
export function setMembership(
  draft: Draft,
  editor: Principal,
  person: Person,
  team: string,
  membership?: Omit<Membership, 'team'>,
): Person {
  demand(editor, 'team.members.manage', { team });
  const was = person.teams.filter((own) => own.team === team);
  const is = membership ? [{ team, ...membership }] : [];
  requireGrantable(editor, { role: 'member', permissions: [], teams: [...was, ...is] });
  const others = person.teams.filter((own) => own.team !== team);
  return storePerson(draft, { ...person, teams: [...others, ...is] });
}

/** A later team of the same id must not inherit the members of one that this change removes. */
export function leaveRemovedTeams(draft: Draft): void {
  if (!draft.writes.some(({ kind, row }) => kind === 'teams' && !row)) return;
  for (const { id } of draft.before.people.all()) {
    const person = draft.get('people', id);
    if (!person) continue;
    const teams = person.teams.filter(({ team }) => draft.get('teams', team));
    draft.put('people', { ...person, teams });
  }
  const provider = draft.get('identityProviders', SSO_ID);
  if (!provider) return;
  const mappings = provider.mappings.filter(({ team }) => !team || draft.get('teams', team));
  draft.put('identityProviders', { ...provider, mappings });
}

/** Whoever can reset or re-address an account can become it, so they must already hold as much. */
export function manageable(editor: Principal, person: Person): Person {
  demand(editor, 'people.manage');
  const beyond = permissionBeyond(editor, person);
  if (beyond) throw forbidden(`${person.name} holds the permission ${beyond}, and you do not.`);
  return person;
}

export function requireGrantable(granter: Standing, standing: Standing): void {
  const beyond = permissionBeyond(granter, standing);
  if (beyond) throw forbidden(`You cannot give or take the permission ${beyond}: you lack it.`);
}

export function requireAnotherOwner(draft: Draft, leaving: Person): void {
  if (!isOwner(leaving)) return;
  if (draft.before.people.all().some((other) => other.id !== leaving.id && isOwner(other))) return;
  throw Problem.conflict(
    'last_owner',
    `${leaving.name} is the only owner. Make someone else an owner first.`,
  );
}

function requireFreeEmail(draft: Draft, email: string): void {
  if (draft.before.peopleByEmail.one(email))
    throw Problem.conflict('email_taken', `Someone here already has the address ${email}.`);
}

function requireTeams(draft: Draft, { teams }: Standing): void {
  for (const { team } of teams) requireTeam(draft, team);
}
