import type { Agent } from '../api/types.ts';

export type AgentSettings = Pick<
  Agent,
  'team' | 'policy' | 'owner' | 'authority' | 'approval_wait_s'
>;

export const EVERYTHING = '*';

export function defaultSettings(team: string): AgentSettings {
  return { team, policy: [EVERYTHING], owner: null, authority: {}, approval_wait_s: 45 };
}

export function settingsOf({
  team,
  policy,
  owner,
  authority,
  approval_wait_s,
}: Agent): AgentSettings {
  return { team, policy, owner, authority: { ...authority }, approval_wait_s };
}
