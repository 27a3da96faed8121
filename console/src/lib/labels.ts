// The console's words and colours for the API's closed sets.
import type {
  ActionType,
  Agent,
  Approval,
  CallRecord,
  Connector,
  ConnectorSummary,
  Tool,
} from './api/types.ts';
import type { Tone } from './ui/types.ts';

type Labels<Value extends string> = Record<Value, { label: string; tone?: Tone; hint?: string }>;

export const ACTION_TYPES: Labels<ActionType> = {
  read: { label: 'Read' },
  internal_write: { label: 'Internal write', tone: 'accent' },
  sends_outside: { label: 'Sends outside', tone: 'warning' },
  publishes: { label: 'Publishes', tone: 'warning' },
  deletes: { label: 'Deletes', tone: 'danger' },
  financial: { label: 'Financial', tone: 'danger' },
};

export const CLASSIFICATIONS: Labels<NonNullable<Tool['classification']>> = {
  data: { label: 'Data' },
  decision: { label: 'Decision' },
  action: { label: 'Action' },
};

export const APPROVAL_MODES: Labels<NonNullable<Tool['approval']>> = {
  required: { label: 'Waits for a person', tone: 'warning' },
  two_approvers: { label: 'Waits for two people', tone: 'warning' },
  none: { label: 'Runs at once' },
};

export const TOOL_STATES: Labels<Tool['state']> = {
  matched: { label: 'Approved', tone: 'success' },
  undeclared: { label: 'Not approved' },
  drift: {
    label: 'Changed',
    tone: 'warning',
    hint: 'It changed after it was approved, and is blocked until you approve this version.',
  },
  missing: { label: 'Missing', tone: 'warning', hint: 'The server no longer lists it.' },
  disabled: { label: 'Disabled' },
  invalid: { label: 'Invalid', tone: 'danger' },
};

/** The same states where a file declares the tools, and nobody approves them here. */
export const DISCOVERY_STATES: Labels<Tool['state']> = {
  ...TOOL_STATES,
  matched: { label: 'Matched', tone: 'success' },
  undeclared: { label: 'Undeclared' },
  drift: {
    label: 'Schema drift',
    tone: 'warning',
    hint: 'It is not the declared version, and is blocked until the file declares this one.',
  },
};

export function toolStates({ source }: Pick<Connector, 'source'>): Labels<Tool['state']> {
  return source === 'file' ? DISCOVERY_STATES : TOOL_STATES;
}

const CONNECTOR_STATUSES: Labels<Connector['status']> = {
  connected: { label: 'Connected', tone: 'success' },
  failing: { label: 'Failing', tone: 'danger' },
  unauthorized: { label: 'Credential refused', tone: 'danger' },
  unchecked: { label: 'Not checked yet' },
  disabled: { label: 'Disabled' },
};

const WAITS: Labels<NonNullable<Connector['waits_for']>> = {
  authorization: { label: 'Not authorized yet', tone: 'warning' },
};

export function connectorStatus({
  status,
  waits_for: wait,
}: Pick<ConnectorSummary, 'status' | 'waits_for'>): Labels<string>[string] {
  if (!status) return { label: 'Shared', hint: 'Admins look after it, and see its status.' };
  return wait && status !== 'disabled' ? WAITS[wait] : CONNECTOR_STATUSES[status];
}

export const SCOPES: Labels<Connector['scope']> = {
  organization: { label: 'Organization', hint: 'Any team can be allowed to use it.' },
  team: {
    label: 'Team',
    hint: 'Only that team’s agents can use it. It joins the team’s allowance.',
  },
  personal: { label: 'Personal', hint: 'Only your personal agents can use it.' },
};

export const TRANSPORTS: Labels<Connector['transport']> = {
  auto: { label: 'Automatic' },
  http: { label: 'Streamable HTTP' },
  sse: { label: 'Legacy SSE' },
};

export const APPROVAL_STATUSES: Labels<Approval['status']> = {
  pending: { label: 'Pending', tone: 'warning' },
  approved: { label: 'Approved', tone: 'accent', hint: 'Sluice is about to send the call.' },
  executed: { label: 'Executed', tone: 'success', hint: 'The call was sent, once.' },
  denied: { label: 'Denied', tone: 'danger', hint: 'The tool was not called.' },
  expired: { label: 'Expired', hint: 'Nobody decided in time, so the tool was not called.' },
  void: { label: 'Void', hint: 'The call was no longer allowed, so the tool was not called.' },
  unknown: {
    label: 'Outcome unknown',
    tone: 'warning',
    hint: 'The call was sent, and Sluice cannot tell whether it ran. Check on the server.',
  },
};

export const OUTCOMES: Labels<CallRecord['outcome']> = {
  succeeded: { label: 'Succeeded', tone: 'success', hint: 'The agent got the result.' },
  rejected: { label: 'Rejected', tone: 'warning', hint: 'Sluice did not send the call.' },
  failed: {
    label: 'Failed',
    tone: 'danger',
    hint: 'The call was sent, and the agent got an error.',
  },
  pending: {
    label: 'Pending',
    tone: 'accent',
    hint: 'The agent got no result from this call yet.',
  },
  unknown: {
    label: 'Unknown',
    tone: 'warning',
    hint: 'The call was sent, and Sluice cannot tell whether it ran.',
  },
};

export const AUTHORITY_LEVELS: Labels<NonNullable<Agent['authority']['read']>> = {
  allow: { label: 'As the tool says' },
  approve: { label: 'Always ask', tone: 'warning' },
  deny: { label: 'Never', tone: 'danger' },
};
