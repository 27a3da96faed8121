import type { Snapshot } from '../../organization/snapshot.ts';
import { Problem } from '../../problem.ts';
import type { Person, TeamRole } from '../model.ts';

export const SSO_ID = 'single sign-on';

/** Who gets an account at their first sign-in, besides those who were invited. */
export const ADMISSIONS = ['invited', 'mapped', 'anyone'] as const;

/** With no team, the role is the one in the organization. No group makes an owner. */
export interface GroupMapping {
  group: string;
  team?: string;
  role: TeamRole;
}

/** The OpenID provider that people sign in with. There is at most one. */
export interface IdentityProvider {
  id: typeof SSO_ID;
  /** On the sign-in page's button. */
  label: string;
  issuer: string;
  clientId: string;
  sealedSecret?: string;
  scope: string;
  groupsClaim: string;
  mappings: GroupMapping[];
  admits: (typeof ADMISSIONS)[number];
  /** For a provider that checks every address and sends no `email_verified`. */
  vouchesForEmail: boolean;
  /** Passwords then work only for owners, who must be able to mend a broken provider. */
  isRequired: boolean;
}

export function providerOf(snapshot: Snapshot): IdentityProvider | undefined {
  return snapshot.identityProviders.get(SSO_ID);
}

export function mayUsePassword(snapshot: Snapshot, { role }: Person): boolean {
  return role === 'owner' || !providerOf(snapshot)?.isRequired;
}

export function requirePasswordAllowed(snapshot: Snapshot, person: Person): void {
  if (mayUsePassword(snapshot, person)) return;
  throw new Problem(
    403,
    'sso_required',
    'Passwords are off for all but owners. Use single sign-on.',
  );
}

export const SSO_REFUSALS = {
  not_set_up: 'Single sign-on is not set up.',
  no_attempt: 'The sign-in took too long, or began in another browser. Try again.',
  declined: 'The identity provider did not sign you in.',
  unreachable: 'The identity provider did not answer. Try again shortly.',
  bad_answer: 'The answer of the identity provider did not hold up. Try again.',
  no_email: 'The identity provider gave no e-mail address for you.',
  unverified_email: 'The identity provider has not verified your e-mail address.',
  other_identity: 'Your e-mail address belongs to an account that someone else signs in to.',
  too_many_groups: 'The identity provider left your groups out, because there are too many.',
  not_admitted: 'You have no account here. Ask an admin to invite you.',
} as const;

export class SsoRefusal extends Problem {
  /** The account that it was aimed at, or what the operator should know. */
  readonly target: string | undefined;

  constructor(code: keyof typeof SSO_REFUSALS, target?: string) {
    super(403, code, SSO_REFUSALS[code]);
    this.target = target;
  }
}
