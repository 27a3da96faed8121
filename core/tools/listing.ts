import { ToolSchema } from '@modelcontextprotocol/core';
import { WAIT_TOOL_NAME } from '../approvals/wait-tool.ts';
import { NestingError, parseJson } from '../json/parse.ts';
import { withPlainNumbers } from '../json/transform.ts';
import {
  isObject,
  type Json,
  type JsonObject,
  objectOrEmpty,
  textOrNothing,
} from '../json/value.ts';
import { mirroredParams } from '../protocol/mirrored-headers.ts';
import { hashTool } from './hash.ts';
import type { Discovered } from './model.ts';

const MAX_NAME_LENGTH = 256;
const MAX_DEFINITION_LENGTH = 1024 * 1024;
const MAX_DEFINITION_DEPTH = 120;

/** One entry of a server's tool list. */
export interface Listing {
  name: string;
  discovered: Discovered;
}

/** Judges each tool alone, so that a malformed one costs only itself. */
export function readListing(tools: Json[]): Listing[] {
  const byName = new Map<string, Discovered>();
  for (const [index, tool] of tools.entries()) {
    const name =
      textOrNothing(objectOrEmpty(tool).name)?.slice(0, MAX_NAME_LENGTH).toWellFormed() ||
      `(tool ${index + 1})`;
    const discovered = examine(tool, name);
    const twin = byName.get(name);
    const isAmbiguous = twin && twin.hash !== discovered.hash;
    byName.set(
      name,
      isAmbiguous ? { fault: 'The server lists two different tools under this name.' } : discovered,
    );
  }
  return [...byName].map(([name, discovered]) => ({ name, discovered }));
}

function examine(tool: Json, name: string): Discovered {
  if (!isObject(tool) || tool.name !== name || /\p{Cc}/u.test(name)) {
    return { fault: `A tool needs a name of 1 to ${MAX_NAME_LENGTH} printable characters.` };
  }
  if (name === WAIT_TOOL_NAME) return { fault: "This name is reserved for Sluice's own tool." };
  const definition = JSON.stringify(tool);
  const fault = faultOf(tool, definition);
  return fault ? { fault } : { hash: hashTool(tool), definition };
}

function faultOf(tool: JsonObject, definition: string): string | undefined {
  if (definition.length > MAX_DEFINITION_LENGTH) return 'The definition is larger than 1 MiB.';
  // Clients refuse a whole list for one tool that fails this schema.
  const issue = ToolSchema.safeParse(withPlainNumbers(tool)).error?.issues[0];
  if (issue) return `${issue.path.join('.')}: ${issue.message}`.slice(0, 500).toWellFormed();
  try {
    parseJson(definition, MAX_DEFINITION_DEPTH);
    mirroredParams(tool.inputSchema);
    return undefined;
  } catch (error) {
    const { message } = error as Error;
    return error instanceof NestingError
      ? `The definition's ${message}.`
      : `${message.slice(0, 500)}.`;
  }
}
