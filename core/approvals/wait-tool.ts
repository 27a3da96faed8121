export const WAIT_TOOL_NAME = 'sluice__wait_for_approval';
export const WAIT_RESOURCE = 'tool:sluice/wait_for_approval';

export const WAIT_TOOL = {
  name: WAIT_TOOL_NAME,
  title: 'Wait for approval',
  description:
    "Waits for a person's decision on a tool call that was paused for approval, and returns that call's result. If it is still pending, call this again with the same approval_id.",
  inputSchema: {
    type: 'object',
    properties: {
      approval_id: { type: 'string', description: 'The id that the paused call returned.' },
    },
    required: ['approval_id'],
  },
  annotations: { readOnlyHint: true, openWorldHint: false },
};
