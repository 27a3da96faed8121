import type { Agent } from '../api/types.ts';

export type AgentSettings = Pick<
  Agent,
  | 'team'
  | 'policy'
  | 'owner'
  | 'authority'
  | 'approval_wait_s'
  | 'spend_cap'
  | 'rate_limit'
  | 'tool_search'
>;

export const EVERYTHING = '*';

export function defaultSettings(team: string): AgentSettings {
  return {
    team,
    policy: [EVERYTHING],
    owner: null,
    authority: {},
    approval_wait_s: 45,
    spend_cap: null,
    rate_limit: null,
    tool_search: false,
  };
}

export function settingsOf({
  team,
  policy,
  owner,
  authority,
  approval_wait_s,
  spend_cap,
  rate_limit,
  tool_search,
}: Agent): AgentSettings {
  return {
    team,
    policy,
    owner,
    authority: { ...authority },
    approval_wait_s,
    spend_cap,
    rate_limit,
    tool_search,
  };
}

/** Only what was edited, so that saving undoes nothing that someone else changed meanwhile. */
export function changesIn(edited: AgentSettings, opened: Agent): Partial<AgentSettings> {
  const isEdited = ([name, value]: [string, unknown]) =>
    JSON.stringify(value) !== JSON.stringify(opened[name as keyof AgentSettings]);
  return Object.fromEntries(Object.entries(edited).filter(isEdited));
}
