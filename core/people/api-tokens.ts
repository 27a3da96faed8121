import type { Draft } from '../organization/draft.ts';
import type { Snapshot } from '../organization/snapshot.ts';
import { Problem } from '../problem.ts';
import { newId } from '../storage/ids.ts';
import { hashToken, newToken } from '../vault/tokens.ts';
import type { ApiToken } from './model.ts';

const MAX_TOKENS_A_PERSON = 50;
const DAY_MS = 24 * 3_600_000;

export function createApiToken(
  draft: Draft,
  person: string,
  { name, days }: { name: string; days: number | null },
): { apiToken: ApiToken; token: string } {
  draft.require('people', person);
  if (draft.before.apiTokensByPerson.all(person).length >= MAX_TOKENS_A_PERSON) {
    throw Problem.conflict(
      'too_many_tokens',
      `You have ${MAX_TOKENS_A_PERSON} API tokens, which is the most. Revoke one first.`,
    );
  }
  const id = newId();
  const token = `sluice_pat_${newToken()}`;
  const apiToken = draft.add('apiTokens', {
    id,
    uid: id,
    createdAt: new Date().toISOString(),
    person,
    name,
    tokenHash: hashToken(token),
    hint: token.slice(-4),
    expiresAt: days === null ? undefined : new Date(Date.now() + days * DAY_MS).toISOString(),
  });
  return { apiToken, token };
}

export function apiTokenWith(snapshot: Snapshot, token: string): ApiToken | undefined {
  return snapshot.apiTokensByHash.one(hashToken(token));
}

export function hasExpired({ expiresAt }: ApiToken): boolean {
  return expiresAt !== undefined && Date.parse(expiresAt) <= Date.now();
}
