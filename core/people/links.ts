// Invitations and password resets. Both are a link that sets a password, once.
import type { Draft } from '../organization/draft.ts';
import type { Snapshot } from '../organization/snapshot.ts';
import { Problem } from '../problem.ts';
import type { Services } from '../services.ts';
import { hashToken, newToken } from '../vault/tokens.ts';
import { addPerson, requireGrantable } from './manage.ts';
import { holds, type Person, type Principal, type Standing } from './model.ts';
import { hashPassword } from './passwords.ts';
import { permissionBeyond } from './permissions.ts';
import { requirePasswordAllowed } from './sso/model.ts';
import { sponsorsThrough } from './sponsors.ts';

const DAY_MS = 24 * 3_600_000;
const INVITATION_MS = 7 * DAY_MS;
const RESET_MS = DAY_MS;

/** The only moment at which the token is known; Sluice keeps just its hash. */
export interface IssuedLink {
  person: Person;
  token: string;
  expiresAt: string;
}

/** After the `#`, the token reaches no proxy's log. */
export function joinAddress(publicUrl: string, token: string): string {
  return `${publicUrl}/join#token=${token}`;
}

export function invite(
  draft: Draft,
  inviter: Principal,
  invited: Standing & Pick<Person, 'name' | 'email'>,
): IssuedLink {
  requireGrantable(inviter, invited);
  return issueLink(draft, addPerson(draft, invited), inviter);
}

/** Shuts out whoever had the account. @returns the person, to be stored, with no way in */
export function withoutCredentials(draft: Draft, person: Person): Person {
  for (const { id } of draft.before.apiTokensByPerson.all(person.id)) draft.remove('apiTokens', id);
  const ways = {
    passwordHash: undefined,
    identity: undefined,
    link: undefined,
    sponsors: undefined,
  };
  return { ...person, ...ways, sessionStamp: newToken() };
}

export function issueLink(draft: Draft, person: Person, maker?: Principal): IssuedLink {
  const token = newToken();
  const lifetime = person.joinedAt ? RESET_MS : INVITATION_MS;
  const expiresAt = new Date(Date.now() + lifetime).toISOString();
  const by = maker?.via === 'admin_token' ? undefined : maker?.id;
  return {
    token,
    expiresAt,
    person: draft.put('people', {
      ...withoutCredentials(draft, person),
      link: { tokenHash: hashToken(token), expiresAt, by },
      sponsors: sponsorsThrough(by === undefined ? undefined : draft.get('people', by)),
    }),
  };
}

export function personWithLink(snapshot: Snapshot, token: string): Person {
  const person = snapshot.peopleByLink.one(hashToken(token));
  if (!person?.link) throw badLink('This link has been used or replaced, or was not copied whole.');
  if (Date.parse(person.link.expiresAt) <= Date.now()) throw badLink('This link has expired.');
  if (person.link.by !== undefined) {
    // Its maker could open it too, so it is worth no more than they are today.
    const maker = snapshot.people.get(person.link.by);
    if (!maker || !holds(maker, 'people.manage') || permissionBeyond(maker, person))
      throw badLink('Whoever made this link may no longer give what it gives.');
  }
  return person;
}

export async function join(
  { organization, trail }: Services,
  form: { token: string; password: string; name?: string },
): Promise<Person> {
  // A stranger's guess must not cost a password hash.
  requirePasswordAllowed(organization.snapshot, personWithLink(organization.snapshot, form.token));
  const passwordHash = await hashPassword(form.password);
  return organization.change((draft) => {
    const person = personWithLink(draft.before, form.token);
    const name = form.name ?? person.name;
    trail.identify({ via: 'session', person: person.id, name, email: person.email });
    return draft.put('people', {
      ...person,
      name,
      joinedAt: person.joinedAt ?? new Date().toISOString(),
      passwordHash,
      link: undefined,
    });
  });
}

function badLink(why: string): Problem {
  return new Problem(403, 'bad_link', `${why} Ask an admin for a new one.`);
}
