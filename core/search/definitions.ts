// The two tools that stand in for all the others when an agent has tool search.
import type { JsonObject } from '../json/value.ts';
import type { Tool } from '../tools/model.ts';

export const SEARCH_TOOL_NAME = 'sluice__search_tools';
export const CALL_TOOL_NAME = 'sluice__call_tool';
export const DEFAULT_RESULTS = 5;
export const MAX_RESULTS = 25;
export const MAX_QUERY_LENGTH = 1_000;

const MAX_NAMED_CONNECTORS = 60;

const CALL_TOOL = {
  name: CALL_TOOL_NAME,
  title: 'Call a tool',
  description: `Calls a tool that ${SEARCH_TOOL_NAME} found, and returns its result.`,
  inputSchema: {
    type: 'object',
    properties: {
      name: { type: 'string', description: "The tool's name, exactly as the search gave it." },
      arguments: {
        type: 'object',
        additionalProperties: true,
        description: "Arguments that fit the tool's inputSchema.",
      },
    },
    required: ['name'],
  },
};

/** The search names the connectors behind it, since a model looks only for what it knows is there. */
export function searchTools(callable: Tool[]): JsonObject[] {
  const connectors = [...new Set(callable.map((tool) => tool.connector))];
  const more = connectors.length > MAX_NAMED_CONNECTORS ? ' and more' : '';
  const named = connectors.slice(0, MAX_NAMED_CONNECTORS).join(', ') + more;
  const search = {
    name: SEARCH_TOOL_NAME,
    title: 'Search tools',
    description: `Finds the tools for a task and returns their definitions, best first. Run one with ${CALL_TOOL_NAME}. If none fits, search again in other words. Connected services: ${named || 'none'}.`,
    inputSchema: {
      type: 'object',
      properties: {
        query: {
          type: 'string',
          maxLength: MAX_QUERY_LENGTH,
          description: 'The action, its object and the service, in a few English words.',
        },
        limit: { type: 'integer', minimum: 1, maximum: MAX_RESULTS, default: DEFAULT_RESULTS },
      },
      required: ['query'],
    },
    annotations: { readOnlyHint: true, openWorldHint: false },
  };
  return [search, CALL_TOOL];
}
