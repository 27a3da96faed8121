import type { Agent, Team } from '../access/model.ts';
import type { Snapshot } from '../organization/snapshot.ts';
import type { Account } from './model.ts';

export function teamAccount({ id, createdAt, spendCap }: Team): Account {
  return { kind: 'team', name: id, createdAt, cap: spendCap };
}

export function agentAccount({ id, createdAt, spendCap }: Agent): Account {
  return { kind: 'agent', name: id, createdAt, cap: spendCap };
}

/** All that an agent's calls are charged to. */
export function accountsOf(snapshot: Snapshot, agent: Agent): Account[] {
  const team = snapshot.teams.get(agent.team);
  return team ? [teamAccount(team), agentAccount(agent)] : [agentAccount(agent)];
}

export function isUnderCap(snapshot: Snapshot, agent: Agent): boolean {
  return (agent.spendCap ?? snapshot.teams.get(agent.team)?.spendCap) !== undefined;
}
