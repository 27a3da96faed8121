// A person's own account on a shared connector is a grant of theirs: from OAuth, or a token they entered.
import type { Connection } from '../connectors/model.ts';
import { type Grant, stateOf } from '../oauth/model.ts';
import { Problem } from '../problem.ts';

export const ACCOUNT_STATES = ['none', 'active', 'retrying', 'refused', 'expired'] as const;

export type AccountState = (typeof ACCOUNT_STATES)[number];

export function accountStateOf(grant: Grant | undefined): AccountState {
  const state = stateOf(grant);
  return state === 'active' && grant?.refused ? 'refused' : state;
}

/** Where a person's token goes, if it is not sent as a bearer token. */
export function tokenHeaderOf({ auth, headers }: Connection): string | undefined {
  return auth.kind === 'headers' ? headers.find((header) => 'secret' in header)?.name : undefined;
}

/** It must be plain which of the connector's secrets a person's own replaces. */
export function requireOwnAccountsFit({ ownAccounts, auth, headers }: Connection): void {
  if (!ownAccounts || auth.kind === 'oauth' || auth.kind === 'token') return;
  if (headers.filter((header) => 'secret' in header).length === 1) return;
  throw Problem.invalid(
    "Own accounts need OAuth, a token, or exactly one secret header, which each person's own then replaces.",
  );
}

export function linkToConnect(publicUrl: string, connector: string): string {
  return `${publicUrl}/connections?connect=${connector}`;
}
