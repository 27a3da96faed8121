import type * as contract from '../contract/inbox.ts';
import type { Handlers } from './handler.ts';

export const inboxHandlers: Handlers<typeof contract.inboxRoutes> = {};
