import type { Draft } from '../organization/draft.ts';
import { editable } from '../organization/names.ts';
import type { Snapshot } from '../organization/snapshot.ts';
import { Problem } from '../problem.ts';
import { newId } from '../storage/ids.ts';
import { hashToken, newToken } from '../vault/tokens.ts';
import type { Agent } from './model.ts';
import { requireTeam } from './teams.ts';

export type AgentSettings = Pick<
  Agent,
  | 'team'
  | 'policy'
  | 'owner'
  | 'authority'
  | 'approvalWaitSeconds'
  | 'spendCap'
  | 'rateLimit'
  | 'toolSearch'
>;

/** The only moment at which the key is known; Sluice keeps just its hash. */
export interface AgentWithKey {
  agent: Agent;
  key: string;
}

export function agentWithKey(snapshot: Snapshot, key: string): Agent | undefined {
  return snapshot.agentsByKeyHash.one(hashToken(key));
}

export function keyFields(key: string): Pick<Agent, 'keyHash' | 'keyHint'> {
  return { keyHash: hashToken(key), keyHint: key.slice(-4) };
}

export function createAgent(draft: Draft, id: string, settings: AgentSettings): AgentWithKey {
  requireTeam(draft, settings.team);
  const key = newKey();
  const agent = draft.add('agents', {
    id,
    uid: newId(),
    source: 'console',
    createdAt: new Date().toISOString(),
    ...settings,
    ...keyFields(key),
  });
  return { agent, key };
}

export function editAgent(draft: Draft, id: string, edit: Partial<AgentSettings>): Agent {
  const stored = editable(draft.require('agents', id));
  const agent = { ...stored, ...edit };
  if (agent.owner !== stored.owner) {
    requireKey(stored, 'it stays with the person who signed it in');
    // What it asked for must not run with another person's account.
    agent.uid = newId();
  }
  requireTeam(draft, agent.team);
  return draft.put('agents', agent);
}

/** A key is replaced when it may have leaked, so what was asked with the old one becomes void. */
export function replaceKey(draft: Draft, id: string): AgentWithKey {
  requireKey(draft.require('agents', id), 'it has no key; revoke it and sign in again');
  const key = newKey();
  const agent = draft.put('agents', {
    ...editable(draft.require('agents', id)),
    uid: newId(),
    ...keyFields(key),
  });
  return { agent, key };
}

export function revokeAgent(draft: Draft, id: string): void {
  editable(draft.require('agents', id));
  draft.remove('agents', id);
}

function requireKey({ id, client }: Agent, consequence: string): void {
  if (client)
    throw Problem.conflict(
      'signed_in_client',
      `"${id}" is a client that signed in, so ${consequence}.`,
    );
}

function newKey(): string {
  return `sluice_${newToken()}`;
}
