// Puts into words what grants.ts decides. Nothing here decides anything itself.
import type { Connector } from '../connectors/model.ts';
import type { Source } from '../organization/names.ts';
import type { Snapshot } from '../organization/snapshot.ts';
import { approvalOf, approversOf, stateOf, type Tool, type ToolState } from '../tools/model.ts';
import { whyNotServed } from '../tools/state-words.ts';
import { sentence } from '../words.ts';
import { type Barrier, BARRIERS, clears, entriesGranting, mayCall, verdictOn } from './grants.ts';
import type { Agent } from './model.ts';
import { EVERYTHING, toolResource } from './resources.ts';

export const CONDITIONS = [
  'connector',
  'tool_state',
  'scope',
  'allowance',
  'policy',
  'authority',
  'approval',
  'price',
] as const;

export const CONDITION_STATUSES = ['holds', 'fails', 'waits', 'unknown'] as const;

interface Words {
  detail: string;
  /** What would change it, if it does not hold. */
  fix?: string;
  /** The entries through which it holds. */
  grants?: string[];
}

export interface Condition extends Words {
  condition: (typeof CONDITIONS)[number];
  status: (typeof CONDITION_STATUSES)[number];
}

export interface Explanation {
  verdict: 'allow' | 'approve' | 'deny';
  conditions: Condition[];
}

interface Question {
  snapshot: Snapshot;
  agent: Agent;
  connector: Connector;
  tool: Tool;
}

const STATE_FIXES: Record<ToolState, string> = {
  matched: 'Refresh the connection',
  undeclared: 'Review and approve it',
  drift: 'Review the change and approve it',
  missing: 'Check the server, or remove the tool',
  disabled: 'Enable it',
  invalid: 'Mend it on the server, then approve it',
};

const WORDS: Record<Barrier, (question: Question, holds: boolean) => Words> = {
  connector_disabled: ({ connector }, holds) => ({
    detail: `The connector ${connector.id} is ${holds ? 'enabled' : 'disabled'}.`,
    fix: `Enable it ${placeOf(connector, 'connector')}.`,
  }),

  tool_state: ({ connector, tool }, holds) => {
    if (!connector.discovery) {
      return {
        detail: 'Sluice has not yet listed the tools of this server.',
        fix: "Refresh the connection on the connector's page.",
      };
    }
    return {
      detail: holds
        ? 'The server lists the version that was approved.'
        : sentence(whyNotServed(tool)),
      fix: `${STATE_FIXES[stateOf(tool)]} ${placeOf(connector, 'connector')}.`,
    };
  },

  scope: ({ snapshot, connector: { scope } }) => {
    if (scope.kind === 'organization') return { detail: 'The connector is open to every team.' };
    if (scope.kind === 'team') {
      return {
        detail: `The connector serves only the team ${scope.team}.`,
        fix: `Move the agent to ${scope.team}, or widen the connector's scope.`,
      };
    }
    const owner = snapshot.people.get(scope.owner)?.name ?? scope.owner;
    return {
      detail: `The connector is personal, and serves only agents that ${owner} owns.`,
      fix: `Use an agent that ${owner} owns, or add the server as a shared connector.`,
    };
  },

  allowance: ({ snapshot, agent, connector, tool }, holds) => {
    if (connector.scope.kind === 'personal')
      return { detail: 'A personal connector needs no allowance.' };
    const team = snapshot.teams.get(agent.team);
    return {
      detail: `The allowance of the team ${agent.team} ${holds ? 'grants' : 'does not grant'} the tool.`,
      fix: `Add ${toolResource(tool.id)} to the allowance ${placeOf(team, 'team')}.`,
      grants: entriesGranting(snapshot, team?.allowance ?? [], tool),
    };
  },

  policy: ({ snapshot, agent, tool }, holds) => ({
    detail: agent.policy.includes(EVERYTHING)
      ? "The agent's policy grants all that its team is allowed."
      : `The agent's policy ${holds ? 'grants' : 'does not grant'} the tool.`,
    fix: `Add ${toolResource(tool.id)} to the policy ${placeOf(agent, 'agent')}.`,
    grants: entriesGranting(snapshot, agent.policy, tool),
  }),
};

/** Every condition, also those after the first that fails, so that all can be mended at once. */
export function explainAccess(question: Question): Explanation {
  const { snapshot, agent, tool } = question;
  const conditions = BARRIERS.map((barrier): Condition => {
    const holds = clears(barrier, snapshot, agent, tool);
    const { fix, ...words } = WORDS[barrier](question, holds);
    const condition = barrier === 'connector_disabled' ? 'connector' : barrier;
    return holds
      ? { condition, status: 'holds', ...words }
      : { condition, status: 'fails', ...words, fix };
  });
  return {
    verdict: mayCall(snapshot, agent, tool) ? verdictOn(agent, tool.declaration) : 'deny',
    conditions: [...conditions, authorityOf(question), approvalFor(question)],
  };
}

function authorityOf({ agent, tool: { declaration } }: Question): Condition {
  const condition = 'authority';
  if (!declaration)
    return { condition, status: 'unknown', detail: 'A tool gets its type when it is approved.' };
  const type = `tools of type ${declaration.actionType}`;
  if (verdictOn(agent, declaration) !== 'deny')
    return { condition, status: 'holds', detail: `The agent may use ${type}.` };
  return {
    condition,
    status: 'fails',
    detail: `The agent's authority denies ${type}.`,
    fix: `Loosen its authority ${placeOf(agent, 'agent')}.`,
  };
}

function approvalFor({ agent, connector, tool: { declaration } }: Question): Condition {
  const condition = 'approval';
  if (!declaration)
    return { condition, status: 'unknown', detail: 'This is chosen when the tool is approved.' };
  if (approvalOf(declaration) !== 'none') {
    return {
      condition,
      status: 'waits',
      detail: `Each call to this tool waits for ${approversOf(declaration) > 1 ? 'two people' : 'a person'}.`,
      fix: `To let it run at once, waive the tool's approval ${placeOf(connector, 'connector')}.`,
    };
  }
  if (verdictOn(agent, declaration) !== 'approve')
    return { condition, status: 'holds', detail: 'A call needs no approval.' };
  return {
    condition,
    status: 'waits',
    detail: `The agent's authority makes each call of type ${declaration.actionType} wait for a person.`,
    fix: `To let it run at once, loosen its authority ${placeOf(agent, 'agent')}.`,
  };
}

export function placeOf(row: { source: Source } | undefined, kind: string): string {
  return row?.source === 'file' ? "in the organization's file" : `on the ${kind}'s page`;
}
