const CODES: Partial<Record<string, string>> = {
  unknown_tool: 'Not one of this agent’s tools',
  rule_blocked: 'Blocked by a rule',
  authority_denied: 'Outside the agent’s authority',
  rate_limited: 'Over a rate limit',
  spend_cap_exceeded: 'Over a spend cap',
  price_unknown: 'No price to count against a cap',
  upstream_unavailable: 'The server was unavailable',
  upstream_timeout: 'The server took too long',
  upstream_unauthorized: 'The server refused the credential',
  upstream_error: 'The server answered with an error',
  tool_error: 'The tool reported an error',
  result_too_large: 'The result was too large',
  outcome_unknown: 'It may or may not have run',
  gateway_unavailable: 'Sluice was unavailable',
  invalid_arguments: 'The arguments do not fit',
  credential_required: 'It needs a person’s own account',
  approval_pending: 'Waiting for approval',
  approval_denied: 'A person denied it',
  approval_expired: 'Nobody decided in time',
  approval_void: 'Approved, but no longer allowed',
  cancelled: 'The agent cancelled it',
};

/** A record's `error_code` in plain words. */
export function codeLabel(code: string): string {
  return CODES[code] ?? code.replaceAll('_', ' ');
}

/** @returns the connector that a record's resource names */
export function connectorOf(resource: string): string | undefined {
  return /^(?:tool|connector):([\w-]+)(?:\/|$)/.exec(resource)?.[1];
}
