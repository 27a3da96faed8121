import {
  type Barrier,
  barrierTo,
  hasWholeConnector,
  mayCall,
  verdictOn,
} from '../../access/grants.ts';
import { connectorResource, toolResource } from '../../access/resources.ts';
import { textOrNothing } from '../../json/value.ts';
import type { Snapshot } from '../../organization/snapshot.ts';
import {
  decodeHeaderValue,
  headerMismatch,
  mismatchedHeader,
} from '../../protocol/mirrored-headers.ts';
import { compiled } from '../../tools/compiled.ts';
import { type MatchedTool, type Tool, toolId } from '../../tools/model.ts';
import { whyNotServed } from '../../tools/state-words.ts';
import { sentence } from '../../words.ts';
import type { Call, Step } from '../call.ts';
import { type Ending, refusal } from '../ending.ts';

const MAX_RECORDED_NAME = 128;

const BARRIER_REASONS: Record<Exclude<Barrier, 'tool_state'>, string> = {
  connector_disabled: 'The connector is disabled.',
  scope: "The agent is outside the connector's scope.",
  allowance: "The tool is not in the team's allowance.",
  policy: "The tool is not in the agent's policy.",
};

export const resolveTarget: Step = (call, { organization: { snapshot } }) => {
  call.record.resource ||= requestedResource(call, snapshot);
  if (call.request.method !== 'tools/call') return resolveConnector(call, snapshot);

  const tool = requestedTool(call, snapshot);
  const connector = tool && snapshot.connectors.get(tool.connector);
  if (!tool || !connector) return unknownTool('There is no such tool.');
  if (!mayCall(snapshot, call.agent, tool)) {
    const barrier = barrierTo(snapshot, call.agent, tool) ?? 'tool_state';
    return unknownTool(
      barrier === 'tool_state' ? sentence(whyNotServed(tool)) : BARRIER_REASONS[barrier],
    );
  }
  call.target = { connector, tool };
  call.params = { ...call.params, name: tool.name };
  return checkParamHeaders(call, tool);
};

export const checkAuthority: Step = ({ agent, target: { tool } }) => {
  if (!tool || verdictOn(agent, tool.declaration) !== 'deny') return undefined;
  return refusal(
    'authority_denied',
    `This agent has no authority for tools of type ${tool.declaration.actionType}.`,
  );
};

/** For the record, which names what was asked for even if there is no such thing. */
export function requestedResource(call: Call, snapshot: Snapshot): string {
  const bridge = call.request.bridge?.slice(0, MAX_RECORDED_NAME);
  if (call.request.method !== 'tools/call') return connectorResource(bridge ?? '');
  const id = requestedTool(call, snapshot)?.id;
  return toolResource(
    id ??
      (bridge === undefined
        ? recordedName(call).replace('__', '/')
        : toolId(bridge, recordedName(call))),
  );
}

function requestedTool(
  { request: { bridge, params } }: Call,
  snapshot: Snapshot,
): Tool | undefined {
  const name = textOrNothing(params.name) ?? '';
  return bridge === undefined
    ? snapshot.toolsByPublicName.one(name)
    : snapshot.tools.get(toolId(bridge, name));
}

/** A router in front of Sluice may have acted on the headers, so they must say what the body says. */
function checkParamHeaders(call: Call, tool: MatchedTool): Ending | undefined {
  const { headers, params } = call.request;
  // The headers of a tool that only carries this call say nothing about it.
  if (!headers || decodeHeaderValue(String(headers['mcp-name'])) !== params.name) return undefined;
  // As they were sent: when a call is checked again, a rule may have redacted them.
  const header = mismatchedHeader(
    compiled(tool).forCalls.mirrored,
    params.arguments ?? {},
    headers,
  );
  if (!header) return undefined;
  return {
    answer: { error: headerMismatch(header) },
    outcome: 'rejected',
    errorCode: 'invalid_arguments',
    reason: 'An Mcp-Param header was missing, or differed from the arguments.',
  };
}

function resolveConnector(call: Call, snapshot: Snapshot): Ending | undefined {
  const connector = snapshot.connectors.get(call.request.bridge ?? '');
  if (!connector?.discovery || !hasWholeConnector(snapshot, call.agent, connector)) {
    return refusal('unknown_tool', 'This agent has no prompts or resources here.', {
      reason: 'The agent has no grant on the whole connector.',
    });
  }
  call.target = { connector };
  return undefined;
}

/** The agent hears the same whatever the reason, so that it cannot map what it may not call. */
function unknownTool(reason: string): Ending {
  return refusal('unknown_tool', 'Unknown tool', { reason });
}

function recordedName({ request }: Call): string {
  return (textOrNothing(request.params.name) ?? '').slice(0, MAX_RECORDED_NAME).toWellFormed();
}
