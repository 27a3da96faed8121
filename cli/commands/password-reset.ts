import { issueLink, joinAddress } from '../../core/people/links.ts';
import { requirePasswordAllowed } from '../../core/people/sso/model.ts';
import { Problem } from '../../core/problem.ts';
import { besideRunningSluice } from '../beside.ts';
import { print } from './print.ts';

/** Prints a link, so that no password passes through a shell's history. */
export async function resetPassword(email: string): Promise<void> {
  await besideRunningSluice(async ({ organization, settings }) => {
    const { person, token, expiresAt } = await organization.change((draft) => {
      const found = draft.before.peopleByEmail.one(email.trim().toLowerCase());
      if (!found) throw Problem.notFound('person with the address', email);
      requirePasswordAllowed(draft.before, found);
      return issueLink(draft, found);
    });
    print([
      `The password, sessions and API tokens of ${person.email} have ended.`,
      `This link sets a new password, once, until ${expiresAt}:`,
      joinAddress(settings.publicUrl, token),
    ]);
  });
}
