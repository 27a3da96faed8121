import type { Agent } from '../../core/access/model.ts';
import { agentsInReach } from '../../core/people/agents.ts';
import type { Principal } from '../../core/people/model.ts';
import { mayTryAs } from '../../core/tries/tries.ts';
import { searchFor } from './search.ts';

export function agentsSought(
  principal: Principal,
  candidates: Agent[],
  query: { search?: string; may_try?: boolean },
): Agent[] {
  const isSought = searchFor(query.search);
  return agentsInReach(principal, candidates).filter(
    (agent) =>
      isSought(agent.id) &&
      (query.may_try === undefined || query.may_try === mayTryAs(principal, agent)),
  );
}

/** Among those that a search found, the very name comes first. */
export function byShortestName(a: Agent, b: Agent): number {
  return a.id.length - b.id.length || (a.id < b.id ? -1 : 1);
}
