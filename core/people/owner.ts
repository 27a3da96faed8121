import type { Snapshot } from '../organization/snapshot.ts';
import { Problem } from '../problem.ts';
import type { Services } from '../services.ts';
import { isSameToken } from '../vault/tokens.ts';
import { addPerson, isOwner } from './manage.ts';
import { OWNER_ID, type Person } from './model.ts';
import { hashPassword } from './passwords.ts';

export function needsOwner(snapshot: Snapshot): boolean {
  return !snapshot.people.all().some(isOwner);
}

/** The same on every replica, and worth nothing once an owner exists. */
export function setupToken({ vault }: Services): string {
  return vault.sign('first owner');
}

export async function createOwner(
  services: Services,
  form: { token: string; name: string; email: string; password: string },
): Promise<Person> {
  if (!isSameToken(form.token, setupToken(services))) {
    throw new Problem(
      403,
      'bad_setup_token',
      'This is not the set-up link that Sluice printed when it started.',
    );
  }
  const passwordHash = await hashPassword(form.password);
  return services.organization.change((draft) => {
    if (!needsOwner(draft.before))
      throw Problem.conflict('already_set_up', 'Sluice already has an owner; sign in instead.');
    services.trail.identify({
      via: 'session',
      person: OWNER_ID,
      name: form.name,
      email: form.email,
    });
    return addPerson(draft, {
      id: OWNER_ID,
      name: form.name,
      email: form.email,
      role: 'owner',
      teams: [],
      permissions: [],
      joinedAt: new Date().toISOString(),
      passwordHash,
    });
  });
}
