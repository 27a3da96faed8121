import type { Call } from '../calls/call.ts';
import { decision, type Ending } from '../calls/ending.ts';
import { RPC_CODE, rpcError } from '../protocol/messages.ts';
import { linkToConnect } from './model.ts';

const CODE = 'credential_required';

const LACKS = {
  none: 'has not connected theirs',
  expired: 'has one whose authorization has expired',
  refused: 'has one that the server refused',
  scope: 'has one for which the server asks for more access',
};

/** Ends a call that needs its owner's own account, with the link at which they connect it. */
export function askForAccount(call: Call, publicUrl: string, lack: keyof typeof LACKS): Ending {
  const { agent, request, target } = call;
  const rule = `Each person uses ${target.connector.id} with their own account`;
  const url = agent.owner && linkToConnect(publicUrl, target.connector.id);
  const reason = url
    ? `${rule}, and this agent's owner ${LACKS[lack]}.`
    : `${rule}, and this agent belongs to nobody.`;
  const text = url
    ? `${reason} Ask them to connect it at ${url} and then send the call again.`
    : `${reason} Use a personal agent, or ask an admin to give this one an owner.`;

  const ending = decision(CODE, text, { approvalId: request.approval?._id, reason });
  // A prompt or a resource has no result in which to say this.
  if (request.method === 'tools/call') return ending;
  return { ...ending, answer: rpcError(RPC_CODE.internal, text, { code: CODE }) };
}
