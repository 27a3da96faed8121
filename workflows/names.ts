export const TASK_QUEUE = 'sluice';
export const LOOK_AGAIN = 'lookAgain';
export const REPAIR_SCHEDULE = 'repair';

export function approvalWorkflowId(approvalId: string): string {
  return `approval-${approvalId}`;
}
