import type { Agent } from '../access/model.ts';
import { EVERYTHING, modelResource } from '../access/resources.ts';
import type { Snapshot } from '../organization/snapshot.ts';
import { ModelError } from './error.ts';

/** The entries that grant the model, in each of the two lists that must. */
export function grantsOfModel(
  snapshot: Snapshot,
  agent: Agent,
  id: string,
): Record<'allowance' | 'policy', string[]> {
  const resource = modelResource(id);
  const allowance = snapshot.teams.get(agent.team)?.allowance ?? [];
  return {
    allowance: allowance.includes(resource) ? [resource] : [],
    policy: [EVERYTHING, resource].filter((entry) => agent.policy.includes(entry)),
  };
}

/** @returns what keeps the agent from the model, in words for its record, if anything does */
export function barrierToModel(snapshot: Snapshot, agent: Agent, id: string): string | undefined {
  if (!snapshot.models.get(id)) return 'There is no such model.';
  const { allowance, policy } = grantsOfModel(snapshot, agent, id);
  if (allowance.length === 0) return "The model is not in the team's allowance.";
  if (policy.length === 0) return "The model is not in the agent's policy.";
  return undefined;
}

/** Those that can use the model, and those whose policy names it. */
export function agentsGranted(snapshot: Snapshot, id: string): Agent[] {
  return snapshot.agents
    .all()
    .filter(
      (agent) => agent.policy.includes(modelResource(id)) || !barrierToModel(snapshot, agent, id),
    );
}

/** The agent hears the same whatever the reason, so that it cannot map what it may not use. */
export function modelNotFound(reason?: string): ModelError {
  const message = 'This agent has no such model; GET /v1/models lists those that it has.';
  return new ModelError(404, 'model_not_found', message, { param: 'model', reason });
}
