import type { ServerResponse } from 'node:http';
import { SLUICE_INFO } from '../../core/protocol/messages.ts';
import type { Services } from '../../core/services.ts';
import type { systemRoutes } from '../contract/system.ts';
import { eventText, KEEP_ALIVE, openEventStream } from '../event-stream.ts';
import type { Handlers } from './handler.ts';
import { describeApi } from './openapi.ts';

/** A burst of changes becomes one event. */
const GATHER_MS = 100;
const KEEP_ALIVE_MS = 20_000;
/** The browser reconnects by itself, and its session is then checked again. */
const STREAM_LIFETIME_MS = 5 * 60_000;

let description: object | undefined;

export const systemHandlers: Handlers<typeof systemRoutes> = {
  'GET /api/openapi.json': () => ({ ...(description ??= describeApi()) }),

  'GET /api/instance': ({ services }) => ({
    version: SLUICE_INFO.version,
    public_url: services.settings.publicUrl,
  }),

  'GET /api/events': ({ ctx, services }) => {
    ctx.respond = false;
    streamChanges(ctx.res, services);
  },
};

function streamChanges(
  response: ServerResponse,
  { approvals, organization, stopping }: Services,
): void {
  if (response.closed) return;
  const write = (text: string) => {
    if (!response.writableEnded) response.write(text);
  };
  const gathered = (name: string) => {
    let timer: NodeJS.Timeout | undefined;
    return () => {
      timer ??= setTimeout(() => {
        timer = undefined;
        write(eventText(name, '{}'));
      }, GATHER_MS);
    };
  };
  const onApproval = gathered('approvals');
  const onOrganization = gathered('organization');
  const end = () => void response.end();

  openEventStream(response);
  write('retry: 1000\n\n');
  approvals.on('changed', onApproval);
  organization.on('changed', onOrganization);
  stopping.addEventListener('abort', end);
  const keepAlive = setInterval(write, KEEP_ALIVE_MS, KEEP_ALIVE);
  const lifetime = setTimeout(end, STREAM_LIFETIME_MS);

  response.once('close', () => {
    approvals.off('changed', onApproval);
    organization.off('changed', onOrganization);
    stopping.removeEventListener('abort', end);
    clearInterval(keepAlive);
    clearTimeout(lifetime);
  });
}
