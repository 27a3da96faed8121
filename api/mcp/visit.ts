import type { IncomingMessage } from 'node:http';
import type { Agent } from '../../core/access/model.ts';
import type { AgentSession } from '../../core/relay/agent-sessions.ts';
import type { Responder } from './responder.ts';

/** Who is at which door. */
export interface Visit {
  agent: Agent;
  bridge: string | undefined;
  /** A legacy client's, if it sent its token. */
  session: AgentSession | undefined;
  request: IncomingMessage;
  responder: Responder;
}
