import { parseJson } from '../../json/parse.ts';
import { type Json, objectOrEmpty } from '../../json/value.ts';
import {
  CALL_TOOL_NAME,
  DEFAULT_RESULTS,
  MAX_QUERY_LENGTH,
  MAX_RESULTS,
  SEARCH_TOOL_NAME,
} from '../../search/definitions.ts';
import type { Services } from '../../services.ts';
import type { MatchedTool } from '../../tools/model.ts';
import type { Call, Step } from '../call.ts';
import { answered, decision, type Ending } from '../ending.ts';

/** Answers `sluice__search_tools`, and turns `sluice__call_tool` into the call that it carries. */
export const serveToolSearch: Step = (call, services) => {
  const { bridge, method } = call.request;
  if (!call.agent.toolSearch || method !== 'tools/call' || bridge !== undefined) return undefined;
  if (call.params.name === CALL_TOOL_NAME) {
    const { name, arguments: args } = objectOrEmpty(call.arguments);
    if (typeof name !== 'string') {
      call.record.resource = 'tool:sluice/call_tool';
      return invalid("name must be a tool's name");
    }
    call.params = call.request.params = { ...call.params, name, arguments: args ?? {} };
  }
  return call.params.name === SEARCH_TOOL_NAME ? search(call, services) : undefined;
};

async function search(call: Call, { toolSearch }: Services): Promise<Ending> {
  call.record.resource = 'tool:sluice/search_tools';
  const { query, limit: given } = objectOrEmpty(call.arguments);
  const limit = given ?? DEFAULT_RESULTS;
  if (typeof query !== 'string' || !query.trim() || query.length > MAX_QUERY_LENGTH)
    return invalid(`query must be text of 1 to ${MAX_QUERY_LENGTH} characters`);
  if (typeof limit !== 'number' || !Number.isInteger(limit) || limit < 1 || limit > MAX_RESULTS)
    return invalid(`limit must be a whole number from 1 to ${MAX_RESULTS}`);

  const found = { tools: (await toolSearch.find(call.agent, query, limit)).map(definitionOf) };
  const content = [{ type: 'text', text: JSON.stringify(found) }];
  return answered({ result: { content, structuredContent: found } });
}

/** The approved copy, without the icons and metadata that a model has no use for. */
function definitionOf({ publicName, declaration }: MatchedTool): Json {
  const { title, description, inputSchema, annotations } = objectOrEmpty(
    parseJson(declaration.definition),
  );
  return { name: publicName, title, description, inputSchema, annotations };
}

function invalid(fault: string): Ending {
  return decision('invalid_arguments', `The tool was not called, because ${fault}.`, {
    reason: "The arguments do not fit the tool's schema.",
  });
}
