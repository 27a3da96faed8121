import { stateOf, type Tool, type ToolState } from './model.ts';

const CLAUSES: Record<ToolState, string> = {
  undeclared: 'nobody has approved this tool',
  drift: 'the tool changed after it was approved',
  missing: 'Sluice has not found this tool on the server',
  disabled: 'the tool is disabled',
  invalid: "the tool's definition is not valid",
  matched: 'Sluice has not yet stored the approved version of this tool',
};

/** For a tool whose state keeps every agent from it. @returns a clause */
export function whyNotServed(tool: Tool): string {
  return CLAUSES[stateOf(tool)];
}
