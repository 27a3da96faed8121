// Puts into words what access.ts decides, for the access check.
import { type Condition, type Explanation, placeOf } from '../access/explain.ts';
import type { Agent } from '../access/model.ts';
import { modelResource } from '../access/resources.ts';
import type { Snapshot } from '../organization/snapshot.ts';
import { isUnderCap } from '../spend/accounts.ts';
import { grantsOfModel } from './access.ts';
import type { LanguageModel } from './model.ts';

export function explainModel(snapshot: Snapshot, agent: Agent, model: LanguageModel): Explanation {
  const resource = modelResource(model.id);
  const { allowance, policy } = grantsOfModel(snapshot, agent, model.id);
  const granted = (
    condition: 'allowance' | 'policy',
    grants: string[],
    subject: string,
    place: string,
  ): Condition =>
    grants.length > 0
      ? { condition, status: 'holds', detail: `${subject} grants the model.`, grants }
      : {
          condition,
          status: 'fails',
          detail: `${subject} does not grant the model.`,
          fix: `Add ${resource} to the ${condition} ${place}.`,
        };
  const team = placeOf(snapshot.teams.get(agent.team), 'team');
  const conditions = [
    granted('allowance', allowance, `The allowance of the team ${agent.team}`, team),
    granted('policy', policy, "The agent's policy", placeOf(agent, 'agent')),
    priceFor(snapshot, agent, model),
  ];
  const holds = conditions.every(({ status }) => status === 'holds');
  return { verdict: holds ? 'allow' : 'deny', conditions };
}

function priceFor(snapshot: Snapshot, agent: Agent, model: LanguageModel): Condition {
  const condition = 'price';
  if (model.microsPerMillionTokens)
    return { condition, status: 'holds', detail: 'The model has a price.' };
  if (!isUnderCap(snapshot, agent))
    return { condition, status: 'holds', detail: 'With no spend cap, a model needs no price.' };
  return {
    condition,
    status: 'fails',
    detail: 'The agent is under a spend cap, and the model has no price.',
    fix: `Give it a price ${placeOf(model, 'model')}.`,
  };
}
