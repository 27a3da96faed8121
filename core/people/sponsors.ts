// Whoever makes a link can open it, and nothing tells them from the colleague whom it was meant for.
import type { Person } from './model.ts';

type Account = Pick<Person, 'id' | 'sponsors'>;

/**
 * The sponsors of an account whose link this person makes. An owner or the operator is none: they
 * can sign in as anyone as it is, and a team of two must be able to give two approvals.
 */
export function sponsorsThrough(maker: Person | undefined): string[] | undefined {
  return maker && maker.role !== 'owner' ? [...holdersOf(maker)] : undefined;
}

export function mayBeOnePerson(one: Account, other: Account): boolean {
  return !holdersOf(one).isDisjointFrom(holdersOf(other));
}

function holdersOf({ id, sponsors = [] }: Account): Set<string> {
  return new Set([id, ...sponsors]);
}
