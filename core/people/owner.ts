import { hash } from '@node-rs/argon2';
import type { Snapshot } from '../organization/snapshot.ts';
import { Problem } from '../problem.ts';
import type { Services } from '../services.ts';
import { isSameToken } from '../vault/tokens.ts';
import { OWNER_ID, type Person } from './model.ts';

export function needsOwner(snapshot: Snapshot): boolean {
  return snapshot.people.all().length === 0;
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
  const passwordHash = await hash(form.password.normalize());
  return services.organization.change((draft) => {
    if (!needsOwner(draft.before))
      throw Problem.conflict('already_set_up', 'Sluice already has an owner; sign in instead.');
    return draft.add('people', {
      id: OWNER_ID,
      createdAt: new Date().toISOString(),
      name: form.name,
      email: form.email,
      passwordHash,
      permissions: 'all',
    });
  });
}
