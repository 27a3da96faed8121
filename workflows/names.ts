export const TASK_QUEUE = 'sluice';
export const LOOK_AGAIN = 'lookAgain';
export const REPAIR_SCHEDULE = 'repair';
export const CHECK_SCHEDULE = 'connector-checks';

export function approvalWorkflowId(approvalId: string): string {
  return `approval-${approvalId}`;
}

export function checkWorkflowId(connector: string): string {
  return `check-${connector}`;
}

export function renewalWorkflowId(connector: string, grantId: string): string {
  return `oauth-renewal-${connector}-${grantId}`;
}

export function sandboxWorkflowId(name: string): string {
  return `sandbox-${name}`;
}

/** Only that process takes work from it. */
export function ownTaskQueue(processId: string): string {
  return `${TASK_QUEUE}-${processId}`;
}
