// For each way in which Sluice turns a call down: what to do next, and whom to ask.
import { objectOrEmpty } from '../json/value.ts';
import type { Snapshot } from '../organization/snapshot.ts';
import { holds, type Permission, type Person } from '../people/model.ts';
import { holdsOver, type Whose } from '../people/permissions.ts';
import type { CallRecord } from '../records/model.ts';
import { compareNames } from '../words.ts';
import type { DecisionCode, Ending, RefusalCode } from './ending.ts';

interface Help {
  advice: string;
  /** What someone must hold to be of help. */
  ask?: Permission;
  /** The message says what to do by itself, or is fixed, so the advice is not added to it. */
  standsAlone?: true;
}

const SETTINGS = 'organization.settings.manage';

/** It depends on the code alone, so it tells an agent nothing that its refusal withholds. */
const HELP: Record<RefusalCode | DecisionCode, Help> = {
  unknown_tool: {
    advice: "Check the name in the tool list. If this agent should have it, ask its team's admin.",
    ask: 'team.allowance.manage',
  },
  rule_blocked: {
    advice: 'If this call should pass, ask a Sluice admin, who can read the rule.',
    ask: SETTINGS,
    standsAlone: true,
  },
  authority_denied: { advice: 'Ask whoever manages this agent.', ask: 'agents.manage' },
  rate_limited: { advice: 'If the limit is too low, ask a Sluice admin.', ask: SETTINGS },
  spend_cap_exceeded: { advice: 'For a higher cap, ask a Sluice admin.', ask: SETTINGS },
  price_unknown: { advice: 'Ask a Sluice admin to set a price.', ask: SETTINGS },
  upstream_unavailable: {
    advice: 'If this goes on, ask a Sluice admin to check the connector.',
    ask: SETTINGS,
  },
  upstream_timeout: {
    advice: 'If this goes on, ask a Sluice admin to check the connector and its time-out.',
    ask: SETTINGS,
  },
  upstream_unauthorized: {
    advice: "The agent's key is fine. Ask a Sluice admin to renew the connector's credential.",
    ask: SETTINGS,
  },
  result_too_large: { advice: 'Ask the tool for less at a time.' },
  outcome_unknown: {
    advice: 'If you cannot check on the server yourself, ask a Sluice admin.',
    ask: SETTINGS,
  },
  gateway_unavailable: { advice: 'If this goes on, tell whoever runs Sluice.', ask: SETTINGS },
  invalid_arguments: {
    advice: 'Mend the arguments that the answer names, and call again.',
    standsAlone: true,
  },
  credential_required: {
    advice: 'Call as a personal agent, whose owner has connected an account under My connections.',
    standsAlone: true,
  },
  approval_pending: {
    advice: "If it is urgent, ask an approver of this agent's team to decide.",
    ask: 'approvals.decide',
    standsAlone: true,
  },
  approval_denied: {
    advice: "To learn why, ask an approver of this agent's team.",
    ask: 'approvals.decide',
  },
  approval_expired: {
    advice: "If it is still needed, call again and tell an approver of this agent's team.",
    ask: 'approvals.decide',
  },
  approval_void: {
    advice: 'To learn what changed, ask a Sluice admin.',
    ask: SETTINGS,
  },
};

/** @returns nothing for a server's own errors, which pass through as they are */
export function helpFor(errorCode: string | undefined): Help | undefined {
  return (HELP as Partial<Record<string, Help>>)[errorCode ?? ''];
}

/**
 * The link leads to all the agent's calls that ended this way, so that a forbidden tool and an
 * unknown one still answer alike, and so does an outcome that is collected twice.
 */
export function withHelp(ending: Ending, { agent }: CallRecord, publicUrl: string): Ending {
  const { answer, errorCode = '' } = ending;
  const found = helpFor(errorCode);
  if (!found) return ending;
  const { advice, standsAlone } = found;
  const query = new URLSearchParams({ agent, error_code: errorCode }).toString();
  const url = `${publicUrl}/requests?${query}`;
  const advised = (text: string) => (standsAlone ? text : `${text}\n${advice}`);

  if (answer.error) {
    const { message, data } = answer.error;
    const told = {
      message: advised(message),
      data: { ...objectOrEmpty(data), help: { advice, url } },
    };
    return { ...ending, answer: { error: { ...answer.error, ...told } } };
  }
  const [first, ...rest] = answer.result.content as [{ text: string }];
  const told = {
    content: [{ ...first, text: advised(first.text) }, ...rest],
    _meta: { ...objectOrEmpty(answer.result._meta), 'sluice/help': { advice, url } },
  };
  return { ...ending, answer: { result: { ...answer.result, ...told } } };
}

/** Those who are nearest to the agent come first. */
export function peopleWhoHold(snapshot: Snapshot, permission: Permission, whose: Whose): Person[] {
  const distance = (person: Person) => (holds(person, permission) ? 1 : 0);
  return snapshot.people
    .all()
    .filter((person) => person.joinedAt !== undefined && holdsOver(person, permission, whose))
    .toSorted((a, b) => distance(a) - distance(b) || compareNames(a.name, b.name));
}
