import type { Draft } from '../organization/draft.ts';
import type { Vault } from './vault.ts';

const SCHEME = 'secret://';

export type SecretReference = `${typeof SCHEME}${string}`;

export interface Secret {
  id: string;
  sealed: string;
  /** The connector that it was entered for, and goes with. */
  connector?: string;
}

export function secretName(reference: SecretReference): string {
  return reference.slice(SCHEME.length);
}

export function referenceTo({ id }: Pick<Secret, 'id'>): SecretReference {
  return `${SCHEME}${id}`;
}

export function revealSecret(vault: Vault, secret: Secret): string {
  return vault.openText(secret.sealed, referenceTo(secret));
}

/** Storing the value that is already there changes nothing. */
export function storeSecret(
  draft: Draft,
  vault: Vault,
  { value, ...secret }: Omit<Secret, 'sealed'> & { value: string },
): SecretReference {
  const reference = referenceTo(secret);
  const stored = draft.before.secrets.get(secret.id);
  const sealed =
    stored && revealSecret(vault, stored) === value
      ? stored.sealed
      : vault.sealAsText(value, reference);
  draft.put('secrets', { ...secret, sealed });
  return reference;
}
