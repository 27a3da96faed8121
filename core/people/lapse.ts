import type { Snapshot } from '../organization/snapshot.ts';
import type { Principal } from './model.ts';
import { forbidden, permissionBeyond } from './permissions.ts';

/**
 * Whoever sends a request can stretch it, with a slow body or a slow server of their own.
 * @returns a check that throws once their credential has ended, or they hold less than they do now
 */
export function lapseCheck(snapshot: Snapshot, principal: Principal): () => void {
  if (principal.via === 'admin_token') return () => {};
  const { id, token } = principal;
  const stamp = snapshot.people.get(id)?.sessionStamp;
  return () => {
    const person = snapshot.people.get(id);
    const isSignedIn = token ? snapshot.apiTokens.get(token.id) : person?.sessionStamp === stamp;
    if (!person || !isSignedIn || permissionBeyond(person, principal))
      throw forbidden('Your access changed while this request was under way.');
  };
}
