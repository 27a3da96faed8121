// A consent is an agent. Nothing else stands for it, so whatever ends the agent ends its tokens.
import { type AgentSettings, createAgent } from '../access/agents.ts';
import { type Agent, DEFAULT_APPROVAL_WAIT_SECONDS, type SignedInClient } from '../access/model.ts';
import type { Draft } from '../organization/draft.ts';
import type { Snapshot } from '../organization/snapshot.ts';
import { checkNewAgent } from '../people/agents.ts';
import type { Principal } from '../people/model.ts';

const NAME_PART_LENGTH = 28;

export type Reach = Pick<AgentSettings, 'team' | 'policy' | 'authority'>;

export function grantIdOf({ id, uid }: Agent): string {
  return `${id}.${uid}`;
}

export function agentOfGrant(snapshot: Snapshot, grantId: string): Agent | undefined {
  const agent = snapshot.agents.get(grantId.slice(0, grantId.indexOf('.')));
  return agent?.client && grantIdOf(agent) === grantId ? agent : undefined;
}

export function admitClient(
  draft: Draft,
  person: Principal,
  client: SignedInClient,
  reach: Reach,
): Agent {
  checkNewAgent(draft.before, person, { team: reach.team, owner: person.id });
  // Its key is told to nobody.
  const { agent } = createAgent(draft, freeName(draft, client, person), {
    ...reach,
    owner: person.id,
    approvalWaitSeconds: DEFAULT_APPROVAL_WAIT_SECONDS,
  });
  return draft.put('agents', { ...agent, keyHint: '', client });
}

/** An approver sees this name, so it says both which program and whose. */
function freeName(draft: Draft, client: SignedInClient, { email = '' }: Principal): string {
  const parts = [namePart(client.name) || 'client', namePart(email.replace(/@.*/, ''))];
  const stem = parts.filter(Boolean).join('-');
  let name = stem;
  for (let number = 2; draft.get('agents', name); number++) name = `${stem}-${number}`;
  return name;
}

function namePart(text: string): string {
  const plain = text.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase();
  return (plain.match(/[a-z0-9]+/g) ?? []).join('-').slice(0, NAME_PART_LENGTH).replace(/-$/, '');
}
