import { SLUICE_INFO } from '../../core/protocol/messages.ts';
import type { systemRoutes } from '../contract/system.ts';
import { streamChanges } from './events.ts';
import type { Handlers } from './handler.ts';
import { describeApi } from './openapi.ts';

let description: object | undefined;

export const systemHandlers: Handlers<typeof systemRoutes> = {
  'GET /api/openapi.json': () => ({ ...(description ??= describeApi()) }),

  'GET /api/instance': ({ services }) => ({
    version: SLUICE_INFO.version,
    public_url: services.settings.publicUrl,
  }),

  'GET /api/events': ({ ctx, services, principal }) => streamChanges(ctx, services, principal),
};
